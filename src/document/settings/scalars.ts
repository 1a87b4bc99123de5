// The kinds of setting that are the text of one element.
import { UnsupportedError } from '../../values/errors.js';
import { valueTypeNamed, type ValueType } from '../../values/value.js';
import type { ConnectionDefinition } from '../connection.js';
import { editCount, setTextAt } from '../xml-edit.js';
import { textAt, type XmlNode } from '../xml.js';
import type { NewValue, Setting, SettingKind, SettingNotes, SettingsScope } from './setting.js';

type Options<Default> = SettingNotes & { default?: Default };

function scalar<T>(
  kind: SettingKind,
  tag: string,
  options: Options<string | number | boolean>,
  parse: (text: string, scope: SettingsScope) => T,
): Setting<T> {
  // A value that depends on no variable or other file is parsed once, however often its file runs.
  let cache = new WeakMap<XmlNode, T>();
  let cachedAtEdit = editCount();
  return {
    kind,
    tag,
    ...options,
    read(node, scope) {
      if (cachedAtEdit !== editCount()) {
        cache = new WeakMap();
        cachedAtEdit = editCount();
      }
      const known = cache.get(node);
      if (known !== undefined) return known;
      const written = textAt(node, tag) || String(options.default ?? '');
      const value = parse(written, scope);
      if (!scope.isReadOnce && kind !== 'connection' && kind !== 'secret' && !/\$|%%/.test(written))
        cache.set(node, value);
      return value;
    },
    written: (node) => textAt(node, tag),
    write: (node, value) => setTextAt(node, tag, textOf(value, tag, textAt(node, tag), options)),
  };
}

function textOf(value: NewValue, tag: string, oldText: string, { spelling }: SettingNotes): string {
  if (spelling && (value === 'Y' || value === 'N')) return spelling[value === 'Y' ? 0 : 1];
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  if (typeof value !== 'boolean') throw new Error(`The setting "${tag}" takes a text, a number or a Boolean.`);
  if (spelling) return spelling[value ? 0 : 1];
  if (/^(true|false)$/i.test(oldText)) return String(value);
  return value ? 'Y' : 'N';
}

const asWritten = (value: string): string => value;
const withVariables = (value: string, { variables }: SettingsScope): string => variables.expand(value);

/** Text as written. A missing element reads as ''. */
export const text = (tag: string, options: Options<string> = {}): Setting<string> =>
  scalar('text', tag, options, asWritten);

/** Text with its variables replaced. */
export const expanded = (tag: string, options: Options<string> = {}): Setting<string> =>
  scalar('expanded', tag, options, withVariables);

/** The name of a file or folder, with its variables replaced. `files.resolve` gives its path. */
export const path = (tag: string, options: Options<string> = {}): Setting<string> =>
  scalar('path', tag, options, withVariables);

/** A Java regular expression, with its variables replaced. */
export const regex = (tag: string, notes: SettingNotes = {}): Setting<string> =>
  expanded(tag, { ...notes, holds: 'regular expression' });

/** A password, decrypted, and from then on masked in logs. */
export const secret = (tag: string, options: SettingNotes = {}): Setting<string> =>
  scalar('secret', tag, options, (value, { variables }) => variables.expandSecret(value));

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

type ChoiceOptions<Word> = Options<Word> & {
  otherwise?: Word;
  synonyms?: readonly string[];
  /** Other words for each choice, in lower case. */
  translations?: Record<string, readonly string[]>;
};

/** One of some words, in any case. The default is the first. Another word is refused, unless `otherwise` names its meaning. */
export function choice<const Word extends string>(
  tag: string,
  choices: readonly Word[],
  { translations, ...options }: ChoiceOptions<NoInfer<Word>> = {},
): Setting<Word> {
  const synonyms = translations ? [options.synonyms ?? [], ...Object.values(translations)].flat() : options.synonyms;
  const setting = scalar('choice', tag, { default: choices[0], ...options, ...(synonyms && { synonyms }) }, (value) => {
    const given = value.trim().toLowerCase();
    const isMeant = (each: Word): boolean => each.toLowerCase() === given || !!translations?.[each]?.includes(given);
    const word = choices.find(isMeant) ?? options.otherwise;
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
  scalar('connection', tag, options, (name, scope) => {
    const definition = scope.connection(name);
    scope.verifyConnection?.(definition);
    return definition;
  });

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
