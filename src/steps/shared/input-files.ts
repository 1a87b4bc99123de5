import {
  fieldName,
  flag,
  integer,
  labelled,
  onlyIf,
  parallelList,
  path,
  readsFile,
  regex,
  required,
  type Effect,
  type FieldFlow,
  type Setting,
  type Step,
} from '../../sdk/index.js';
import type { InputFile } from '../../io/file-system/input-file.js';
import { requireListed, type FileSelection } from '../../io/file-system/listing.js';
import type { Row } from '../../values/value.js';
import { injectable } from './field-settings.js';

export const rowLimitSetting = integer('limit', {
  label: 'Limit',
  default: 0,
  about: 'The most rows to read. With 0, there is no limit.',
});

export const selectionSettings = {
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

/** For `check`: throws if the list names no file. */
export function requireNamedFile(files: readonly FileSelection[]): void {
  if (!files.some(({ name }) => name))
    throw new Error('The setting "file/name" is empty, so there is no file to read.');
}

/** The choice of Access input and Property input to take their files' names from a field. */
export const nameFieldSetting = onlyIf(
  flag('filefield', { label: 'Filename is defined in a field' }),
  required(fieldName('filename_Field', { label: 'Get filename from field' })),
);

/** Yields each input row with the file that one of its fields names. */
export async function* filesNamedBy(
  step: Step,
  nameField: string,
  stream = step.input,
): AsyncGenerator<{ file: InputFile; name: string; row: Row }> {
  for await (const rows of stream) {
    const nameOf = stream.layout.find(nameField).readerAs('String');
    for (const row of rows) {
      const name = nameOf(row) ?? '';
      yield { file: await step.files.find(step.variables.expand(name)), name, row };
    }
  }
}

/** The files that `nameField` names, each with its input row. Without that field, they are the listed files. */
export function filesToRead(
  step: Step,
  nameField: string | undefined,
  listed: InputFile[],
): AsyncIterable<{ file: InputFile; row: Row }> | { file: InputFile; row: Row }[] {
  return nameField === undefined ? listed.map((file) => ({ file, row: [] })) : filesNamedBy(step, nameField);
}

/** As `filesToRead`, for a step that fails if its list matches no file. */
export async function requireFilesToRead(
  step: Step,
  { files, nameField }: ListOrField,
): Promise<ReturnType<typeof filesToRead>> {
  const listed = nameField === undefined ? requireAny(requireListed(await step.files.listFiles(files))) : [];
  return filesToRead(step, nameField, listed);
}

export function requireAny(listed: InputFile[]): InputFile[] {
  if (!listed.length) throw new Error('No file matches the file list.');
  return listed;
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

/** The settings of a step that reads the files of its list, or else the files that a field names. */
interface ListOrField {
  files: Required<FileSelection>[];
  nameField: string | undefined;
  fields: Parameters<typeof readerFlow>[0];
}

/** The `flow`, `effects` and `check` of such a step. */
export const readsListOrField = {
  flow: ({ fields, nameField }: ListOrField): FieldFlow => readerFlow(fields, nameField),
  effects: ({ files, nameField }: ListOrField): Effect[] => readsFiles(files, nameField !== undefined),
  check({ settings }: { settings: ListOrField }): void {
    if (settings.nameField === undefined) requireNamedFile(settings.files);
  },
};

export const totalSize = (files: readonly { file: InputFile }[]): number =>
  files.reduce((sum, { file }) => sum + file.size, 0);

/** Text is about this many times as long as it is when compressed. */
export const USUAL_EXPANSION = 4;
