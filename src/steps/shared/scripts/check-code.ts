import { missingDataSource, verifyConnection } from '../../../database/dialects.js';
import { readLocalFile } from '../../../io/local-files.js';
import { argumentsOf, findUnverifiable } from '../../../languages/javascript/analysis/unverifiable.js';
import { checkScript, scriptOf } from '../../../languages/javascript/script.js';
import type { CheckContext } from '../../../sdk/index.js';
import { charsetNamed } from '../../../values/charset.js';
import { attempt } from '../../../values/errors.js';
import { sameName } from '../../../values/names.js';

/** Reports each connection that samovar cannot open, if code names it or works out which one to use. */
export function checkConnections(sources: string[], { definition, cannotVerify }: CheckContext<unknown>): void {
  const calls = sources.flatMap((source) => [
    ...source.matchAll(/\b(?:fireToDB|findDatabase)\s*\((?:\s*["']([^"']*)["']\s*[,)])?/g),
  ]);
  for (const connection of definition.connections) {
    const mayBeUsed = calls.some(([, name = connection.name]) => sameName(name, connection.name));
    if (mayBeUsed && (!attempt(() => verifyConnection(connection)) || missingDataSource(connection)))
      cannotVerify(`What its code does with the connection "${connection.name}", which samovar cannot open,`);
  }
}

/** Follows scripts into the tabs and files that they load. */
export function checkScripts(active: string[], tabs: Map<string, string>, context: CheckContext<unknown>): void {
  const { cannotVerify, fileAt } = context;
  const sources = new Set(active);
  const scripts = [];
  for (const source of sources) {
    const script = scriptOf(source);
    scripts.push(script);
    if (!active.includes(source)) checkScript(source);
    if (!script.isDynamic) continue;
    for (const name of argumentsOf(script, 'LoadScriptFromTab'))
      for (const [tab, loaded] of tabs) if (name === undefined || name === tab) sources.add(loaded);
    for (const name of argumentsOf(script, 'LoadScriptFile')) {
      if (name === undefined) cannotVerify('A script file whose name the script works out');
      const file = name !== undefined && fileAt(name, 'script');
      if (file) sources.add(charsetNamed('').decode(readLocalFile(file)));
    }
  }
  findUnverifiable(scripts).forEach(cannotVerify);
  checkConnections([...sources], context);
}
