import path from 'node:path';
import { missingDataSource, verifyConnection } from '../../database/dialects.js';
import { repointed, type ConnectionDefinition } from '../../document/connection.js';
import type { NodeDefinition } from '../../document/definition.js';
import type { Schema, Setting, SettingsOf, SettingsScope } from '../../document/settings.js';
import { readUsedSettings } from '../../document/used-settings.js';
import { find, textAt, type XmlNode } from '../../document/xml.js';
import { archiveOf } from '../../io/file-system/archive-provider.js';
import { isWindowsPath } from '../../io/file-system/names.js';
import { existsLocally } from '../../io/local-files.js';
import { MissingPackageError } from '../../io/optional-packages.js';
import { sealing } from '../../project/secrets.js';
import { referencesIn } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import { NeedsQueueError } from '../../sdk/cluster.js';
import type { EntryDefinition } from '../../sdk/define-entry.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { charsetNamed } from '../../values/charset.js';
import { attempt, messageOf, UnsupportedError } from '../../values/errors.js';
import { lackingInRegex } from '../../values/regex-classes.js';
import { catalogFor, describeStep, type PlanningContext } from '../context.js';
import { unverifiedMessage, type Finding } from './finding.js';
import { isStoredPassword, type InspectedNode, type WatchedVariables } from './inspected-node.js';
import { UsedSettings } from './used-settings.js';

/** Reads the settings of a step or entry, and finds what is wrong with them or would have to be supplied. */
export function inspectNode(
  node: NodeDefinition,
  owner: Definition,
  context: PlanningContext,
  variables: WatchedVariables,
): Promise<InspectedNode> {
  return new NodeInspector(node, owner, context, variables).inspect();
}

class NodeInspector {
  readonly #result: InspectedNode;
  /** For the value of a setting, the variables that went into it. */
  readonly #variablesIn = new Map<string, string[]>();
  readonly #passwords = new Set<XmlNode>();
  readonly #paths: { name: string; line: number }[] = [];

  constructor(
    private readonly node: NodeDefinition,
    private readonly owner: Definition,
    private readonly context: PlanningContext,
    private readonly variables: WatchedVariables,
  ) {
    const used = new UsedSettings(owner, variables);
    this.#result = { node, used, effects: [], filledIn: [], stored: [], deciding: new Set(), findings: [] };
  }

  async inspect(): Promise<InspectedNode> {
    const { node, variables } = this;
    variables.missing.clear();
    try {
      const type = await catalogFor(this.context, this.owner).load(node.type);
      this.#result.type = type;
      await this.#runCheck(type, this.#readSettings(type));
    } catch (error) {
      // A value that is still a variable's name proves nothing yet.
      const isCertain =
        !variables.missing.size || (error instanceof UnsupportedError && !referencesIn(error.what).length);
      if (isCertain) this.#reportError(error);
      else for (const name of variables.missing) this.#result.deciding.add(name);
    }

    for (const { name, line } of this.#paths) this.#checkPath(name, line);
    this.#exposeVariablesIn(node.xml);
    for (const name of variables.missing)
      this.#report('missing-variable', `The variable ${name} is not set. Supply it with --var or --env-file.`, name);
    return this.#result;
  }

  #readSettings(type: StepDefinition | EntryDefinition): SettingsOf<Schema> {
    const result = this.#result;
    const scope: SettingsScope = {
      variables: this.variables,
      connection: (name) => this.#connection(name),
      verifyConnection,
      onRead: (setting, value, holder) => this.#onRead(setting, value, holder),
      isReadOnce: true,
    };
    const { settings, used } = sealing(() => readUsedSettings(type.settings, this.node.xml, scope));
    for (const reading of used) result.used.add(reading);
    for (const fault of result.used.faults) {
      const isReported = result.findings.some(({ subject }) => subject && subject === fault.subject);
      if (!isReported) result.findings.push({ ...fault, step: this.node.name });
    }

    result.effects = sealing(() => type.effects?.(settings, this.variables.copy())) ?? [];
    type.verify?.(settings);
    result.settings = settings;
    return settings;
  }

  async #runCheck(type: StepDefinition | EntryDefinition, settings: SettingsOf<Schema>): Promise<void> {
    const { node, context } = this;
    const { used, findings, filledIn, stored } = this.#result;
    try {
      await type.check?.({
        settings,
        node,
        definition: this.owner,
        workspace: context.workspace,
        files: context.files,
        describeStep: (name) => describeStep(context, name),
        cannotVerify: (what) => this.#cannotVerify(what),
        dependsOn: (...values) => this.#dependsOn(...values),
        fillsIn: (...names) => filledIn.push(...names),
        variables: this.variables.copy(),
        loadsVariables: (values) => stored.push(...values),
        fileAt: (name, noun) => this.#fileAt(name, noun),
      });
    } catch (error) {
      if (error instanceof UnsupportedError) throw error;
      if (used.awaitsVariables || error instanceof MissingPackageError) return;
      const message = messageOf(error);
      findings.push({ code: 'bad-setting', line: node.xml.line, step: node.name, message, variables: used.variables });
    }
  }

  #report(code: Finding['code'], message: string, subject?: string, line = this.node.xml.line): void {
    this.#result.findings.push({ code, line, step: this.node.name, message, subject });
  }

  #reportError(error: unknown, line?: number): void {
    if (error instanceof NeedsQueueError) {
      this.#report(
        'needs-queue',
        `${error.what} needs a queue. Run it as a task, with \`samovar worker\` as the server.`,
      );
    } else if (error instanceof UnsupportedError) {
      this.#report(this.#result.type ? 'unsupported-setting' : 'unsupported-type', error.message, error.what, line);
    } else {
      this.#report('bad-setting', messageOf(error), undefined, line);
    }
  }

  #cannotVerify(what: string): void {
    const message = unverifiedMessage(what);
    if (!this.#result.findings.some((each) => each.message === message))
      this.#report('known-only-at-run-time', message);
  }

  #dependsOn(...values: string[]): void {
    for (const name of values.flatMap((value) => this.#variablesIn.get(value) ?? [])) this.#result.deciding.add(name);
  }

  #fileAt(name: string, noun: string): string | undefined {
    const local = attempt(() => this.context.files.localPath(name));
    if (local && existsLocally(local)) {
      this.#dependsOn(name);
      return local;
    }
    this.#cannotVerify(`The ${noun} "${name}", which is not here,`);
    return undefined;
  }

  #connection(name: string): ConnectionDefinition {
    try {
      const found = this.context.workspace.connection(name, this.owner, this.variables);
      // Its address may hold anything, but its URL's start and its options say which database it is and how it is reached.
      const urlStart = /^(jdbc:)?(\$\{.*?}|%%.*?%%)/.exec(found.url)?.[0] ?? '';
      const options = Object.entries(found.attributes).filter(([key]) => key.startsWith('EXTRA_OPTION_'));
      for (const variable of referencesIn(`${urlStart} ${options.join()}`)) this.#result.deciding.add(variable);
      const advice = missingDataSource(found);
      if (advice) this.#report('missing-connection', advice, name);
      return found;
    } catch (error) {
      const advice = name && ' Supply it with --connection.';
      this.#report('missing-connection', messageOf(error) + advice, name);
      return repointed(name, '');
    }
  }

  #onRead({ kind, tag, holds }: Setting<unknown>, value: unknown, holder: XmlNode): void {
    if (typeof value !== 'string') return;
    const element = find(holder, tag) ?? holder;
    const { line, text } = element;
    if (kind !== 'text' && (text.includes('${') || text.includes('%%'))) {
      const known = this.#variablesIn.get(value) ?? [];
      this.#variablesIn.set(value, [...known, ...referencesIn(text), ...referencesIn(value)]);
    }

    if (kind === 'secret') return this.#checkPassword(tag, value, element);
    if (holds === 'encoding') this.#checkEncoding(value, line);
    if (!value.trim()) return;
    if (kind === 'path') {
      this.#paths.push({ name: value, line });
      return;
    }
    // A step expands its SQL only when it runs.
    if (kind === 'text' && /sql$/i.test(tag)) this.variables.expand(value);
    const lacking = lackingInRegex(value);
    if (lacking) this.#reportError(new UnsupportedError(`${lacking} in a regular expression`), line);
  }

  #checkPassword(tag: string, value: string, element: XmlNode): void {
    this.#passwords.add(element);
    if (!value || !isStoredPassword(textAt(element, ''))) return;
    const message = `The setting "${tag}" holds a password. Put a variable in its place.`;
    this.#report('stored-password', message, undefined, element.line);
  }

  #checkEncoding(name: string, line: number): void {
    this.#dependsOn(name);
    if (name.trim() && !referencesIn(name).length && !attempt(() => charsetNamed(name)))
      this.#reportError(new UnsupportedError(`The encoding "${name}"`), line);
  }

  /** A name inside an archive can be read, but not written. */
  #checkPath(name: string, line: number): void {
    const archive = archiveOf(name);
    const writesFiles = this.#result.effects.some(({ kind, action }) => kind === 'file' && action === 'write');
    const isEntry = this.owner.kind === 'job';
    if (archive === undefined || (writesFiles && !isEntry)) return this.#checkFolderOf(name, line);
    if (isEntry) this.#cannotVerify(`Whether the entry only reads "${name}"`);
    this.#checkFolderOf(archive, line);
  }

  #checkFolderOf(name: string, line: number): void {
    try {
      const folder = path.dirname(this.context.files.resolve(name));
      if (folder.startsWith('pvfs:')) this.#cannotVerify(`Whether "${name}" names an S3 connection of the metastore`);
      if (referencesIn(name).length || !/^(\/|file:)/.test(name) || existsLocally(folder)) return;
      const message = `The folder of "${name}" does not exist here. Create it, or use --map-path.`;
      this.#report('missing-path', message, folder, line);
    } catch (error) {
      if (!isWindowsPath(name)) return this.#reportError(error, line);
      this.#report('windows-path', messageOf(error), /^(file:\/*)?(.+?[\\/][^\\/]*)/.exec(name)?.[2], line);
    }
  }

  /** A finding can quote any setting but a password, and so can quote the secret variables in it. */
  #exposeVariablesIn(element: XmlNode): void {
    if (referencesIn(element.text).length && !this.#passwords.has(element))
      attempt(() => this.variables.copy().expand(element.text));
    for (const child of element.children) this.#exposeVariablesIn(child);
  }
}
