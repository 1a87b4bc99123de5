import {
  flag,
  labelled,
  newField,
  parallelList,
  path,
  readsFile,
  regex,
  type Effect,
  type FieldFlow,
  type Setting,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import { extensionOf, folderOf, inputFile, isHidden, rootUrlOf, uriOf, type InputFile } from '../../io/input-file.js';
import type { FileSelection } from '../../io/listing.js';
import { field, type Field } from '../../values/field.js';
import type { Row, Value } from '../../values/value.js';
import { injectable } from './field-settings.js';

const selectionSettings = {
  name: path('name', { label: 'File/Directory' }),
  wildcard: regex('filemask', {
    label: 'Wildcard (RegExp)',
    about:
      'A regular expression that chooses files in the folder. It must match the whole file name, without the folder.',
  }),
  exclusion: regex('exclude_filemask', {
    label: 'Exclude wildcard',
    about: 'A regular expression for the names of the files to leave out.',
  }),
  isRequired: flag('file_required', {
    label: 'Required',
    about: 'It is an error if this file is missing or cannot be read.',
  }),
  includesSubfolders: flag('include_subfolders', { label: 'Include subfolders' }),
};

/**
 * The file list of an input step, for `listFiles`. Kettle keeps it as runs of tags in one `file` element, where the nth
 * of each belong together.
 */
export function fileList(
  injectionKeys: Partial<Record<keyof FileSelection, string>> = {},
): Setting<Required<FileSelection>[]> {
  return labelled('Selected files', parallelList('file', injectable(selectionSettings, injectionKeys)));
}

/** The effects of a step that reads the files of its list, or the files that its input rows name. */
export const readsFiles = (files: readonly FileSelection[], areNamedByRows: boolean): Effect[] =>
  areNamedByRows || !files.length ? [readsFile()] : files.map(({ name }) => readsFile(name));

/**
 * The flow of a step that reads `fields` from files or documents. `sourceField` is the input field that names or holds
 * them, if there is one. By default, the step passes its input on only if it has such a field.
 */
export function readerFlow(
  fields: readonly { name: string }[],
  sourceField: string | undefined,
  passesInputOn = sourceField !== undefined,
): FieldFlow {
  const from = sourceField ? [sourceField] : [];
  return { reads: from, keeps: passesInputOn ? undefined : [], makes: fields.map(({ name }) => ({ name, from })) };
}

/** For `check`: throws for a list of files that is used and names none. */
export function requireNamedFile(files: readonly FileSelection[]): void {
  if (!files.some(({ name }) => name))
    throw new Error('The setting "file/name" is empty, so there is no file to read.');
}

/** The names of the additional fields that describe the file being read. */
export const fileFieldSettings = {
  shortName: newField('shortFileFieldName', { label: 'Short filename field', expands: true }),
  extension: newField('extensionFieldName', { label: 'Extension field', expands: true }),
  folder: newField('pathFieldName', { label: 'Path field', expands: true }),
  size: newField('sizeFieldName', { label: 'Size field', expands: true }),
  isHidden: newField('hiddenFieldName', { label: 'Is hidden field', expands: true }),
  modified: newField('lastModificationTimeFieldName', { label: 'Last modification field', expands: true }),
  url: newField('uriNameFieldName', { label: 'Uri field', expands: true }),
  rootUrl: newField('rootUriNameFieldName', { label: 'Root uri field', expands: true }),
};

type FileFieldNames = Partial<SettingsOf<typeof fileFieldSettings>>;

const textField = (name: string): Field => field(name, 'String', { length: 100 });

const fileFacts: [keyof FileFieldNames, (name: string) => Field, (file: InputFile) => Value][] = [
  ['shortName', textField, (file) => file.baseName],
  ['extension', textField, extensionOf],
  ['folder', textField, folderOf],
  ['size', (name) => field(name, 'Integer', { length: 9 }), (file) => file.size],
  ['isHidden', (name) => field(name, 'Boolean'), isHidden],
  ['modified', (name) => field(name, 'Date'), (file) => file.modified],
  ['url', textField, uriOf],
  ['rootUrl', textField, rootUrlOf],
];

/** The additional fields that have a name, in Kettle's order. */
export const fileFields = (names: FileFieldNames): Field[] =>
  fileFacts.flatMap(([key, fieldNamed]) => (names[key] ? [fieldNamed(names[key])] : []));

/** The values of `fileFields`. */
export const fileValues = (names: FileFieldNames, file: InputFile): Row =>
  fileFacts.filter(([key]) => names[key]).map(([, , valueOf]) => valueOf(file));

/** Each input row, with the file that one of its fields names. */
export async function* filesNamedBy(
  step: Step,
  fieldName: string,
  stream = step.input,
): AsyncGenerator<{ file: InputFile; name: string; row: Row }> {
  for await (const rows of stream) {
    const nameOf = stream.layout.find(fieldName).readerAs('String');
    for (const row of rows) {
      const name = nameOf(row) ?? '';
      yield { file: await inputFile(step.variables.expand(name)), name, row };
    }
  }
}

/** Adds a file that the step reads to the result. */
export function addReadFile(step: Step, file: InputFile): void {
  step.addResultFile(file.path, `Read by the step ${step.name}`);
}

/** The usual injection keys of a `fileList`. */
export const fileInjectionKeys = {
  name: 'FILENAME',
  wildcard: 'FILEMASK',
  exclusion: 'EXCLUDE_FILEMASK',
  isRequired: 'FILE_REQUIRED',
  includesSubfolders: 'INCLUDE_SUBFOLDERS',
};
