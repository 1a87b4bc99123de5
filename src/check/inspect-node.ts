import { existsSync } from 'node:fs';
import path from 'node:path';
import type { EntryDefinition } from '../engine/define-entry.js';
import type { StepDefinition } from '../engine/define-step.js';
import type { Runtime } from '../engine/execution.js';
import { readSettings, type FileReference, type Schema, type Setting, type SettingsOf } from '../engine/settings.js';
import { isWindowsPath, resolvePath } from '../files/paths.js';
import { repointed, type ConnectionDefinition } from '../model/connection.js';
import type { NodeDefinition } from '../model/definition.js';
import { messageOf, UnsupportedError } from '../model/errors.js';
import { referencesIn, Variables } from '../model/variables.js';
import type { Definition } from '../model/workspace.js';
import { find, textAt, type XmlNode } from '../model/xml.js';
import { charsetNamed } from '../values/charset.js';
import type { Finding } from './findings.js';

/** A setting that was read, with its value and line. */
export interface ReadSetting {
  kind: Setting<unknown>['kind'];
  value: unknown;
  line: number;
}

/** What reading one step's or entry's settings showed. */
export interface InspectedNode {
  node: NodeDefinition;
  /** Both are undefined where the type is unknown or the settings cannot be read. */
  type?: StepDefinition | EntryDefinition;
  settings?: SettingsOf<Schema>;
  read: ReadSetting[];
  findings: Finding[];
}

export const valuesOfKind = <T>({ read }: InspectedNode, kind: ReadSetting['kind']): T[] =>
  read.filter((each) => each.kind === kind && each.value).map(({ value }) => value as T);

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

export async function inspectNode(
  node: NodeDefinition,
  owner: Definition,
  runtime: Runtime,
  variables: WatchedVariables,
): Promise<InspectedNode> {
  const inspected: InspectedNode = { node, read: [], findings: [] };
  const report = (code: Finding['code'], message: string, subject?: string, line = node.xml.line): void =>
    void inspected.findings.push({ code, line, step: node.name, message, subject });
  const reportError = (error: unknown, line?: number): void =>
    error instanceof UnsupportedError
      ? report(inspected.type ? 'unsupported-setting' : 'unsupported-type', error.message, error.what, line)
      : report('bad-setting', messageOf(error), undefined, line);

  function connection(name: string): ConnectionDefinition {
    try {
      return runtime.workspace.connection(name, owner, variables);
    } catch (error) {
      report('missing-connection', `${messageOf(error)} Supply it with --connection.`, name);
      return repointed(name, '');
    }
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

  function onRead({ kind, tag }: Setting<unknown>, value: unknown, holder: XmlNode): void {
    if (!value || typeof value === 'boolean' || kind === 'list' || kind === 'group') return;
    const { line } = find(holder, tag) ?? holder;
    inspected.read.push({ kind, value, line });
    if (kind === 'secret' && isStoredPassword(textAt(holder, tag))) {
      report('stored-password', `The setting "${tag}" holds a password. Put a variable in its place.`, undefined, line);
    }
    if (typeof value !== 'string' || !value.trim()) return;
    if (kind === 'path') checkPath(value, line);
    // A step expands its SQL only when it runs.
    if (kind === 'text' && /sql$/i.test(tag)) variables.expand(value);
    if (/(^|\/)encoding$/.test(tag) && !referencesIn(value).length && !isKnownEncoding(value)) {
      reportError(new UnsupportedError(`The encoding "${value}"`), line);
    }
  }

  variables.missing.clear();
  try {
    const type = (inspected.type = await (owner.kind === 'job' ? runtime.entries : runtime.steps).load(node.type));
    const settings = readSettings(type.settings, node.xml, { variables, connection, onRead });
    type.verify?.(settings);
    inspected.settings = settings;
  } catch (error) {
    // A value that is still a variable's name proves nothing yet.
    if (!variables.missing.size || (error instanceof UnsupportedError && !referencesIn(error.what).length))
      reportError(error);
  }
  for (const name of variables.missing)
    report('missing-variable', `The variable ${name} is not set. Supply it with --var or --env-file.`, name);
  return inspected;
}

function isKnownEncoding(name: string): boolean {
  try {
    return Boolean(charsetNamed(name));
  } catch {
    return false;
  }
}
