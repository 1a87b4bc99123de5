import type { ConnectionDefinition } from '../connection.js';
import type { XmlNode } from '../xml.js';
import type { GetFields } from './get-fields.js';
import type { ListItems } from './list-items.js';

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

/** Gets the settings of the step or entry, merged with those of the same list item or group. */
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
  /** For a key that is not one tag's text: the elements that the injected values become. They replace the step's own. */
  injectAs?: (values: string[], step: XmlNode) => XmlNode[];
  /** For a list of lines of cells: the tag of the list whose items name the columns. */
  headings?: string;
  /** The step or entry cannot work while it is empty. */
  isRequired?: boolean;
  /** It names a field that the step does without if its input has no such field. */
  mayBeMissing?: boolean;
  /** It is the name, or part of the name, of a file or folder that gets written. */
  isOutput?: boolean;
  /** Its text is code, an expression or a file that could ask for something that samovar lacks. */
  decidesSupport?: boolean;
  /** What its text must be, for `check`, where the step finds that out only later. A `mask` is for the `type` beside it. */
  holds?: 'regular expression' | 'date mask' | 'mask' | 'encoding' | 'time zone';
  /** For text that the step parses itself: the form that it understands, and what it takes any other text to mean. */
  expects?: { form: RegExp; what: string; otherwise: string };
  /** Whether it has any effect. Spoon leaves stale values in settings that have none, so those are not checked. */
  isUsed?: UseTest;
  /** For a flag that Kettle does not read as Y and N: its words for on and for off. */
  spelling?: readonly [on: string, off: string];
  /** Its text is code, or `text` that may have several lines. */
  language?: 'sql' | 'javascript' | 'java' | 'formula' | 'xml' | 'text';
  /** What it names, where its kind does not say. A schema, table or column is one of the step's connection and table. */
  names?: 'schema' | 'table' | 'column' | 'field' | 'new field' | 'step';
  /** For a field that is not of the main input: the tag of the setting that names the step which it comes from. */
  of?: string;
  /** The words to offer. For a choice, they leave out the spellings that are only read. */
  suggestions?: readonly string[];
  /** What to show in place of those choices or suggestions that do not speak for themselves. */
  choiceLabels?: Readonly<Record<string, string>>;
  /** Only old files have it, so a form shows it only where it is filled in. */
  isLegacy?: boolean;
  /** For a custom setting that is written as an array of objects: the label of each of their keys. */
  columns?: Readonly<Record<string, string>>;
  /** For a list that "Get fields" can fill. A function gets the settings of the step. */
  getFields?: GetFields | ((settings: never) => GetFields);
}

/**
 * A setting as the file has it: variables are not replaced, passwords are not decrypted, and a missing element is ''.
 * A list is an array. A list item or a group is an object, whose keys are the tags of its settings.
 */
export type WrittenValue = string | readonly WrittenValue[] | { readonly [tag: string]: WrittenValue };

/** What a setting can be changed to. Of a list item or a group, only the given tags change. */
export type NewValue = string | number | boolean | readonly NewValue[] | { readonly [tag: string]: NewValue };

/** Reads and changes the written value of a setting. `node` is the element that holds the setting's tag. */
export interface SettingWriter {
  written: (node: XmlNode) => WrittenValue;
  write: (node: XmlNode, value: NewValue) => void;
}

/** One setting of a step or entry: where it is in the XML, and how to read and write it. What it reads is plain data. */
export interface Setting<T> extends SettingNotes, Partial<SettingWriter> {
  kind: SettingKind;
  /** The path of its element, such as `file/name`. */
  tag: string;
  /** What a missing or empty element reads as. */
  default?: string | number | boolean;
  choices?: readonly string[];
  /** Other words that Spoon writes for the `otherwise` choice. */
  synonyms?: readonly string[];
  /** The settings inside a list or group. */
  parts?: Schema;
  /** For a list: finds, adds, removes and moves its items. */
  items?: ListItems;
  /** For a custom setting whose written value is a condition of Kettle's. */
  isCondition?: boolean;
  /** For a reference: a setting for each of the tags that it reads. */
  sources?: Schema;
  read(node: XmlNode, scope: SettingsScope): T;
}

export type Schema = Record<string, Setting<unknown>>;
export type SettingsOf<S extends Schema> = { [Name in keyof S]: S[Name] extends Setting<infer T> ? T : never };

/** The variables that settings are read with. */
export interface VariableSource {
  get(name: string): string | undefined;
  expand(text: string): string;
  /** Decrypts a stored password and replaces its variables. From then on, the result is masked in logs. */
  expandSecret(stored: string): string;
}

/** All that settings need from outside their file. */
export interface SettingsScope {
  variables: VariableSource;
  connection(name: string): ConnectionDefinition;
  /** Throws for a setting's connection that could never be opened. Without it, any connection is accepted. */
  verifyConnection?(connection: ConnectionDefinition): unknown;
  /** Nothing will read the same elements again, so their values are not cached. */
  isReadOnce?: boolean;
  /** Called for each setting as it is read, with the element that holds it and the object that gets its value. */
  onRead?(setting: Setting<unknown>, value: unknown, node: XmlNode, siblings?: object): void;
}
