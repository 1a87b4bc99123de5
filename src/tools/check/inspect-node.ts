import { existsSync } from 'node:fs';
import path from 'node:path';
import type { EntryDefinition } from '../../sdk/define-entry.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import type { Runtime } from '../../runtime/execution.js';
import type { FileReference, Schema, Setting, SettingsOf } from '../../document/settings.js';
import { NeedsQueueError } from '../../runtime/workers.js';
import { archiveOf } from '../../io/input-file.js';
import { isWindowsPath, resolvePath } from '../../io/paths.js';
import { repointed, type ConnectionDefinition } from '../../document/connection.js';
import type { NodeDefinition } from '../../document/definition.js';
import { attempt, messageOf, UnsupportedError } from '../../values/errors.js';
import { sealing } from '../../project/secrets.js';
import { referencesIn, Variables } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import { find, textAt, type XmlNode } from '../../document/xml.js';
import { readUsedSettings } from '../../document/used-settings.js';
import { charsetNamed } from '../../values/charset.js';
import { lackingInRegex } from '../../values/regex-classes.js';
import type { Finding } from './findings.js';
import { JudgedSettings, type ProvisionalFinding, type ReadSetting } from './judge-settings.js';

/** What reading one step's or entry's settings showed. */
export interface InspectedNode {
  node: NodeDefinition;
  /** Both are undefined where the type is unknown or the settings cannot be read. */
  type?: StepDefinition | EntryDefinition;
  settings?: SettingsOf<Schema>;
  judged: JudgedSettings;
  /** The steps that it fills in, of the file that it runs. */
  filledIn: string[];
  /** The variables whose values decide whether it can run. */
  deciding: Set<string>;
  findings: ProvisionalFinding[];
}

export const valuesOfKind = <T>({ judged }: InspectedNode, kind: ReadSetting['kind']): T[] =>
  judged.read.filter((each) => each.kind === kind && each.value).map(({ value }) => value as T);

export const sameName = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export const referencesOf = (inspected: InspectedNode): FileReference[] => valuesOfKind(inspected, 'reference');

/** Notes each variable that it is asked for and lacks. */
export class WatchedVariables extends Variables {
  readonly missing = new Set<string>();

  override expand(text: string): string {
    const expanded = super.expand(text);
    if (expanded.includes('${') || expanded.includes('%%'))
      for (const name of referencesIn(expanded)) this.missing.add(name);
    return expanded;
  }
}

export const isStoredPassword = (text: string): boolean => !/^(Encrypted )?$/.test(text) && !referencesIn(text).length;

export const doubtAbout = (what: string): string =>
  `${what} cannot be checked before the run, which stops if it needs something that samovar lacks.`;

export async function inspectNode(
  node: NodeDefinition,
  owner: Definition,
  runtime: Runtime,
  variables: WatchedVariables,
): Promise<InspectedNode> {
  const judged = new JudgedSettings(owner, variables);
  const inspected: InspectedNode = { node, judged, filledIn: [], deciding: new Set(), findings: [] };
  const variablesIn = new Map<string, string[]>();
  const passwords = new Set<XmlNode>();
  const report = (code: Finding['code'], message: string, subject?: string, line = node.xml.line): void =>
    void inspected.findings.push({ code, line, step: node.name, message, subject });

  function reportError(error: unknown, line?: number): void {
    if (error instanceof NeedsQueueError)
      report('needs-queue', `${error.what} needs a queue. Run it as a task, with \`samovar worker\` as the server.`);
    else if (error instanceof UnsupportedError)
      report(inspected.type ? 'unsupported-setting' : 'unsupported-type', error.message, error.what, line);
    else report('bad-setting', messageOf(error), undefined, line);
  }

  function cannotVerify(what: string): void {
    const message = doubtAbout(what);
    if (!inspected.findings.some((each) => each.message === message)) report('known-only-at-run-time', message);
  }

  function dependsOn(...values: string[]): void {
    for (const name of values.flatMap((value) => variablesIn.get(value) ?? [])) inspected.deciding.add(name);
  }

  function fileAt(name: string, noun: string): string | undefined {
    const local = attempt(() => resolvePath(name));
    if (!local || !existsSync(local)) return void cannotVerify(`The ${noun} "${name}", which is not here,`);
    dependsOn(name);
    return local;
  }

  function connection(name: string): ConnectionDefinition {
    try {
      const found = runtime.workspace.connection(name, owner, variables);
      // Its address may hold anything, but its URL and options say which database it is and how it is reached.
      const options = Object.entries(found.attributes).filter(([key]) => key.startsWith('EXTRA_OPTION_'));
      for (const each of referencesIn(`${/^(jdbc:)?(\$\{.*?}|%%.*?%%)/.exec(found.url)?.[0] ?? ''} ${options.join()}`))
        inspected.deciding.add(each);
      return found;
    } catch (error) {
      report('missing-connection', `${messageOf(error)} Supply it with --connection.`, name);
      return repointed(name, '');
    }
  }

  /** A name inside an archive can be read, but not written. */
  function checkArchivePath(name: string, line: number): void {
    const archive = archiveOf(name);
    if (archive === undefined || (inspected.type as StepDefinition).writes) return checkPath(name, line);
    if (owner.kind === 'job') cannotVerify(`Whether the entry only reads "${name}"`);
    checkPath(archive, line);
  }

  function checkPath(name: string, line: number): void {
    try {
      const local = resolvePath(name);
      if (referencesIn(name).length || !/^(\/|file:)/.test(name) || existsSync(path.dirname(local))) return;
      report(
        'missing-path',
        `The folder of "${name}" does not exist here. Create it, or use --map-path.`,
        path.dirname(local),
        line,
      );
    } catch (error) {
      if (!isWindowsPath(name)) return reportError(error, line);
      report('windows-path', messageOf(error), /^(file:\/*)?(.+?[\\/][^\\/]*)/.exec(name)?.[2], line);
    }
  }

  function checkEncoding(name: string, line: number): void {
    dependsOn(name);
    if (name.trim() && !referencesIn(name).length && !attempt(() => charsetNamed(name)))
      reportError(new UnsupportedError(`The encoding "${name}"`), line);
  }

  function onRead({ kind, tag }: Setting<unknown>, value: unknown, holder: XmlNode): void {
    if (value === undefined || typeof value === 'boolean' || kind === 'list' || kind === 'group') return;
    const element = find(holder, tag) ?? holder;
    const { line, text } = element;
    if (kind === 'secret') passwords.add(element);
    if (typeof value === 'string' && kind !== 'text' && (text.includes('${') || text.includes('%%')))
      variablesIn.set(value, [...(variablesIn.get(value) ?? []), ...referencesIn(text), ...referencesIn(value)]);
    if (typeof value === 'string' && tag.endsWith('encoding')) checkEncoding(value, line);
    if (!value) return;
    if (kind === 'secret' && isStoredPassword(textAt(holder, tag))) {
      report('stored-password', `The setting "${tag}" holds a password. Put a variable in its place.`, undefined, line);
    }
    if (typeof value !== 'string' || !value.trim()) return;
    if (kind === 'path') checkArchivePath(value, line);
    // A step expands its SQL only when it runs.
    if (kind === 'text' && /sql$/i.test(tag)) variables.expand(value);
    const lacking = kind !== 'path' && kind !== 'secret' && lackingInRegex(value);
    if (lacking) reportError(new UnsupportedError(`${lacking} in a regular expression`), line);
  }

  async function runCheck(type: StepDefinition | EntryDefinition, settings: SettingsOf<Schema>): Promise<void> {
    const fillsIn = (...names: string[]): void => void inspected.filledIn.push(...names);
    try {
      await type.check?.({ settings, node, definition: owner, runtime, cannotVerify, dependsOn, fillsIn, fileAt });
    } catch (error) {
      if (error instanceof UnsupportedError || variables.missing.size) throw error;
      if (judged.awaitsVariables) return;
      inspected.findings.push({
        code: 'bad-setting',
        line: node.xml.line,
        step: node.name,
        message: messageOf(error),
        variables: judged.steering,
      });
    }
  }

  /** A finding can quote any setting but a password, and so the secret variables in it. */
  function exposeVariablesIn(element: XmlNode): void {
    if (referencesIn(element.text).length && !passwords.has(element))
      attempt(() => variables.copy().expand(element.text));
    element.children.forEach(exposeVariablesIn);
  }

  variables.missing.clear();
  try {
    const type = (inspected.type = await (owner.kind === 'job' ? runtime.entries : runtime.steps).load(node.type));
    const scope = { variables, connection, onRead, isReadOnce: true };
    const { settings, used } = sealing(() => readUsedSettings(type.settings, node.xml, scope));
    for (const reading of used) judged.add(reading);
    for (const fault of judged.faults)
      if (!inspected.findings.some(({ subject }) => subject && subject === fault.subject))
        inspected.findings.push({ ...fault, step: node.name });
    type.verify?.(settings);
    inspected.settings = settings;
    await runCheck(type, settings);
  } catch (error) {
    // A value that is still a variable's name proves nothing yet.
    if (!variables.missing.size || (error instanceof UnsupportedError && !referencesIn(error.what).length))
      reportError(error);
    else for (const name of variables.missing) inspected.deciding.add(name);
  }
  exposeVariablesIn(node.xml);
  for (const name of variables.missing)
    report('missing-variable', `The variable ${name} is not set. Supply it with --var or --env-file.`, name);
  return inspected;
}
