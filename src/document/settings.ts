import { verifyConnection } from '../database/dialects.js';
import type { ConnectionDefinition } from './connection.js';
import { UnsupportedError } from '../values/errors.js';
import type { FileKind } from '../project/repository.js';
import { decryptPassword, keepSecret, sealing } from '../project/secrets.js';
import type { Variables } from '../project/variables.js';
import { find, findAll, textAt, type XmlNode } from './xml.js';
import { valueTypeNamed, type ValueType } from '../values/value.js';

export type SettingKind =
  | 'text'
  | 'expanded'
  | 'path'
  | 'secret'
  | 'flag'
  | 'integer'
  | 'choice'
  | 'type'
  | 'field'
  | 'changed field'
  | 'new field'
  | 'info step'
  | 'target step'
  | 'connection'
  | 'reference'
  | 'list'
  | 'group'
  | 'refused'
  | 'custom';

/** Gets the settings of the step or entry, and over them those of the same list item or group. */
export type UseTest = (settings: never) => unknown;

export interface SettingNotes {
  /** What Spoon's dialog calls it. */
  label?: string;
  /** A sentence for the reference page, where the label does not say it all. */
  about?: string;
  /** Kettle's metadata injection key. */
  inject?: string;
  /** Other words that may be injected, in lower case, and the choices that they stand for. */
  injectedWords?: Readonly<Record<string, string>>;
  /** For a key that is not one tag's text: the elements that the injected values become, in place of the step's own. */
  injectAs?: (values: string[], step: XmlNode) => XmlNode[];
  /** The step or entry cannot work while it is empty. */
  isRequired?: boolean;
  /** It is the name, or part of the name, of a file or folder that gets written. */
  isOutput?: boolean;
  /** What its text must be, where the step finds that out only as it works. A `mask` is for the `type` beside it. */
  holds?: 'regular expression' | 'date mask' | 'mask' | 'encoding' | 'time zone';
  /** For text that the step reads itself: the form that it understands, and what it takes any other text as. */
  expects?: { form: RegExp; what: string; otherwise: string };
  /** Whether it has any effect. Spoon leaves stale values in settings that have none, and nothing judges those. */
  isUsed?: UseTest;
}

/** One setting of a step or entry: where it is in the XML and how to read it. What it reads is plain data. */
export interface Setting<T> extends SettingNotes {
  kind: SettingKind;
  /** The path of its element, such as `file/name`. */
  tag: string;
  /** What a missing or empty element reads as. */
  default?: string | number | boolean;
  choices?: readonly string[];
  /** Other words that Spoon writes for the choice that an unknown word reads as. */
  synonyms?: readonly string[];
  /** The settings inside a list or group. */
  parts?: Schema;
  read(node: XmlNode, scope: SettingsScope): T;
}

export type Schema = Record<string, Setting<unknown>>;
export type SettingsOf<S extends Schema> = { [Name in keyof S]: S[Name] extends Setting<infer T> ? T : never };

export interface SettingsScope {
  variables: Variables;
  connection(name: string): ConnectionDefinition;
  /** Nothing will read the same elements again, so no value is kept for that. */
  isReadOnce?: boolean;
  /** Told of each setting as it is read, with the element that holds it and the object that gets its value. */
  onRead?(setting: Setting<unknown>, value: unknown, node: XmlNode, siblings?: object): void;
}

function readSetting<T>(setting: Setting<T>, node: XmlNode, scope: SettingsScope, siblings?: object): T {
  const value = setting.read(node, scope);
  scope.onRead?.(setting, value, node, siblings);
  return value;
}

export function readSettings<S extends Schema>(schema: S, node: XmlNode, scope: SettingsScope): SettingsOf<S> {
  const settings: Record<string, unknown> = {};
  for (const name in schema) settings[name] = readSetting(schema[name], node, scope, settings);
  return settings as SettingsOf<S>;
}

type Options<Default> = SettingNotes & { default?: Default };

function scalar<T>(
  kind: SettingKind,
  tag: string,
  options: Options<string | number | boolean>,
  parse: (text: string, scope: SettingsScope) => T,
): Setting<T> {
  // What depends on no variable or other file is worked out once, however often its file runs.
  const fixed = new WeakMap<XmlNode, T>();
  return {
    kind,
    tag,
    ...options,
    read(node, scope) {
      const known = fixed.get(node);
      if (known !== undefined) return known;
      const written = textAt(node, tag) || String(options.default ?? '');
      const value = parse(written, scope);
      if (!scope.isReadOnce && kind !== 'connection' && kind !== 'secret' && !/\$|%%/.test(written))
        fixed.set(node, value);
      return value;
    },
  };
}

const asWritten = (value: string): string => value;
const withVariables = (value: string, { variables }: SettingsScope): string => variables.expand(value);

/** Text as written. A missing element reads as ''. */
export const text = (tag: string, options: Options<string> = {}): Setting<string> =>
  scalar('text', tag, options, asWritten);

/** Text with its variables replaced. */
export const expanded = (tag: string, options: Options<string> = {}): Setting<string> =>
  scalar('expanded', tag, options, withVariables);

/** The name of a file or folder, with its variables replaced. `resolvePath` gives the local path. */
export const path = (tag: string, options: Options<string> = {}): Setting<string> =>
  scalar('path', tag, options, withVariables);

/** A Java regular expression, with its variables replaced. */
export const regex = (tag: string, notes: SettingNotes = {}): Setting<string> =>
  expanded(tag, { ...notes, holds: 'regular expression' });

/** A password, decrypted, and from then on masked in logs. */
export const secret = (tag: string, options: SettingNotes = {}): Setting<string> =>
  scalar('secret', tag, options, (value, scope) =>
    sealing(() => keepSecret(decryptPassword(withVariables(decryptPassword(value), scope)))),
  );

/** Y, T, yes or true, in any case. */
export const flag = (tag: string, options: Options<boolean> = {}): Setting<boolean> =>
  scalar('flag', tag, { default: false, ...options }, (value) => /^(y|t|yes|true)$/i.test(value.trim()));

/** A whole number, after variables. As in Kettle, any other text reads as the default, which is -1 unless given. */
export function integer(tag: string, options: Options<number> = {}): Setting<number> {
  const fallback = options.default ?? -1;
  return scalar('integer', tag, { ...options, default: fallback }, (value, scope) => {
    const digits = withVariables(value, scope).trim();
    return /^[+-]?\d+$/.test(digits) ? Number(digits) : fallback;
  });
}

/** One of some words, in any case. The default is the first. Another word is refused, unless `otherwise` names its meaning. */
export function choice<const Word extends string>(
  tag: string,
  choices: readonly Word[],
  options: Options<NoInfer<Word>> & { otherwise?: NoInfer<Word>; synonyms?: readonly string[] } = {},
): Setting<Word> {
  const setting = scalar('choice', tag, { default: choices[0], ...options }, (value) => {
    const word = choices.find((each) => each.toLowerCase() === value.trim().toLowerCase()) ?? options.otherwise;
    if (word === undefined) throw new UnsupportedError(`The value "${value}" of the setting "${tag}"`);
    return word;
  });
  return { ...setting, choices };
}

/** The name of a value type. A missing or unknown one reads as the default, which is None unless given. */
export const valueType = (tag: string, options: Options<ValueType> = {}): Setting<ValueType> =>
  scalar('type', tag, options, (value) => {
    const type = valueTypeNamed(value);
    return type === 'None' ? (options.default ?? type) : type;
  });

/** The name of a field that the step reads. */
export const fieldName = (tag: string, options: SettingNotes = {}): Setting<string> =>
  scalar('field', tag, options, asWritten);

/** The name of a field that the step reads, with its variables replaced. */
export const expandedField = (tag: string, options: SettingNotes = {}): Setting<string> =>
  scalar('field', tag, options, withVariables);

type FieldOptions = SettingNotes & { /** Variables in the name are replaced. */ expands?: boolean };

/** The name of a field that the step reads only to give it another value or type. */
export const changedField = (tag: string, { expands, ...notes }: FieldOptions = {}): Setting<string> =>
  scalar('changed field', tag, notes, expands ? withVariables : asWritten);

/** The name of a field that the step adds. */
export const newField = (tag: string, { expands, ...options }: FieldOptions & Options<string> = {}): Setting<string> =>
  scalar('new field', tag, options, expands ? withVariables : asWritten);

/** The name of a step whose rows are read apart from the main input, through `step.stream`. */
export const infoStep = (tag: string, options: SettingNotes = {}): Setting<string> =>
  scalar('info step', tag, options, asWritten);

/** The name of a step that gets chosen rows, through `step.target`. */
export const targetStep = (tag: string, options: SettingNotes = {}): Setting<string> =>
  scalar('target step', tag, options, asWritten);

export const connection = (tag: string, options: SettingNotes = {}): Setting<ConnectionDefinition> =>
  scalar('connection', tag, options, (name, scope) => verifyConnection(scope.connection(name)));

/** A transformation or job to run: by `file` if that is set, otherwise by its `name` in a repository `directory`. */
export interface FileReference {
  kind: FileKind;
  file: string;
  name: string;
  directory: string;
}

export function reference(
  kind: FileKind,
  tags: { name: string; directory: string; file?: string },
  notes: SettingNotes = {},
): Setting<FileReference> {
  const tag = tags.file ?? 'filename';
  return {
    kind: 'reference',
    tag,
    about: `The ${kind} to run, by file or by \`${tags.directory}\` and \`${tags.name}\` in a repository.`,
    ...notes,
    read(node, scope) {
      const [file, name, directory] = [tag, tags.name, tags.directory].map((each) =>
        withVariables(textAt(node, each), scope),
      );
      const byName = textAt(node, 'specification_method').startsWith('rep_') && name;
      return { kind, file: byName ? '' : file, name, directory };
    },
  };
}

/** One item for each element at `tag`. An item's tags are relative to that element, and '' is the element itself. */
export function list<S extends Schema>(tag: string, parts: S, notes: SettingNotes = {}): Setting<SettingsOf<S>[]> {
  return {
    kind: 'list',
    tag,
    parts,
    ...notes,
    read: (node, scope) => findAll(node, tag).map((item) => readSettings(parts, item, scope)),
  };
}

/** Settings that belong together, under the element at `tag`, or beside the others if that is ''. */
export function group<S extends Schema>(tag: string, parts: S, notes: SettingNotes = {}): Setting<SettingsOf<S>> {
  const missing = (node: XmlNode): XmlNode => ({ ...node, text: '', children: [] });
  return {
    kind: 'group',
    tag,
    parts,
    ...notes,
    read: (node, scope) => readSettings(parts, find(node, tag) ?? missing(node), scope),
  };
}

/** A setting that is read only when a flag beside it is on, since Spoon leaves stale values in the others. */
export function onlyIf<T>(on: Setting<boolean>, setting: Setting<T>): Setting<T | undefined> {
  return {
    kind: 'group',
    tag: '',
    parts: { enabled: on, value: setting },
    read: (node, scope) => (readSetting(on, node, scope) ? readSetting(setting, node, scope) : undefined),
  };
}

/** A setting that is always read, but has an effect only if `isUsed` says so. */
export const usedIf = <T>(isUsed: UseTest, setting: Setting<T>): Setting<T> => ({ ...setting, isUsed });

/** Gives a label to a `refused` or `custom` setting, or another one to a setting that several steps share. */
export const labelled = <T>(label: string, setting: Setting<T>): Setting<T> => ({ ...setting, label });

/** A setting that must be filled in, or a list that must have an item. */
export const required = <T>(setting: Setting<T>): Setting<T> => ({ ...setting, isRequired: true });

/** A setting that names a file or folder to write. Except under pan and kitchen, it must hold no unset variable. */
export const asOutput = <T>(setting: Setting<T>): Setting<T> => ({ ...setting, isOutput: true });

/** A setting that is not implemented. It is refused unless it is empty, N or false, or `isHarmless` accepts it. */
export function refused(
  tag: string,
  what: string,
  isHarmless = (value: string): boolean => /^(n|false)$/i.test(value),
): Setting<undefined> {
  return scalar('refused', tag, { about: what }, (value) => {
    if (value.trim() && !isHarmless(value.trim())) throw new UnsupportedError(`The setting "${tag}" (${what})`);
    return undefined;
  });
}

/** For XML that the other kinds cannot describe. `read` gets the element that holds `tag`. */
export function custom<T>(tag: string, about: string, read: Setting<T>['read']): Setting<T> {
  return { kind: 'custom', tag, about, read };
}
