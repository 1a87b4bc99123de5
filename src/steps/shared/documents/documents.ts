import {
  EnoughRows,
  fieldName,
  flag,
  group,
  infoStep,
  isStop,
  onlyIf,
  readsFile,
  readsUrl,
  required,
  usedIf,
  type Effect,
  type FieldFlow,
  type Setting,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import { fileNameOf, readChunks, type InputFile } from '../../../io/file-system/input-file.js';
import { requireListed, type FileSelection } from '../../../io/file-system/listing.js';
import type { Chunks } from '../../../io/streams/chunks.js';
import { FileError, messageOf, UnsupportedError } from '../../../values/errors.js';
import type { Field } from '../../../values/field.js';
import type { Row, Value } from '../../../values/value.js';
import {
  countField,
  fileFields,
  fileFieldSettings,
  fileNameFieldSetting,
  fileValues,
  rowNumberFieldSetting,
  textField,
} from '../file-fields.js';
import { FileText } from '../file-text.js';
import { addReadFile, fileList, readerFlow, readsFiles, requireNamedFile, rowLimitSetting } from '../input-files.js';
import { invalidLineOf } from '../invalid-bytes.js';

/** The settings of all steps that read XML, JSON or YAML documents from files or from a field. */
export const documentSettings = {
  files: fileList(),
  isInField: flag('IsInFields', {
    label: 'Source is defined in a field',
    about: 'The documents come from an input field, and the file list is not used.',
  }),
  isFileName: usedIf(
    ({ isInField }: { isInField: boolean }) => isInField,
    flag('IsAFile', {
      label: 'Source is a filename',
      about: 'The source field holds the name of a file, not the document itself.',
    }),
  ),
  isUrl: usedIf(
    ({ isInField }: { isInField: boolean }) => isInField,
    flag('readurl', {
      label: 'Read source as URL',
      about: 'The source field holds a URL, not the document itself.',
    }),
  ),
  skipsEmpty: flag('IsIgnoreEmptyFile', { label: 'Ignore empty file' }),
  allowsNoFiles: flag('doNotFailIfNoFile', { label: 'Do not raise an error if no files' }),
  addsToResult: flag('addresultfile', { label: 'Add files to result filesname' }),
  limit: rowLimitSetting,
  fileNameField: fileNameFieldSetting,
  rowNumberField: rowNumberFieldSetting,
  additional: group('', fileFieldSettings, { label: 'Additional output fields' }),
};

type AllSettings = SettingsOf<typeof documentSettings>;
/** YAML input lacks these. */
type OptionalSettings = Partial<Pick<AllSettings, 'isUrl' | 'additional'>>;

export type DocumentSettings = Omit<AllSettings, keyof OptionalSettings | 'files'> &
  OptionalSettings & { files: FileSelection[]; sourceField: string };

export interface Document {
  /** The input row that named or held it. It is empty for a file of the list. */
  row: Row;
  file?: InputFile;
  /** The document itself, if a field held it. */
  text?: string;
  chunks: () => Chunks;
}

/** Fails if the step needs a file, and its file list names none. */
export function requireSource({ isInField, allowsNoFiles, files }: DocumentSettings): void {
  if (!isInField && !allowsNoFiles) requireNamedFile(files);
}

const readsUrls = ({ isInField, isFileName, isUrl = false }: DocumentSettings): boolean =>
  isInField && isUrl && !isFileName;

/** Whether a field holds the documents themselves. */
export const holdsText = ({ isInField, isFileName, isUrl }: DocumentSettings): boolean =>
  isInField && !isFileName && !isUrl;

export function documentEffects(settings: DocumentSettings): Effect[] {
  if (!settings.isInField) return readsFiles(settings.files, false);
  // A field of URLs may hold file names too.
  if (readsUrls(settings)) return [readsUrl(), readsFile()];
  return settings.isFileName ? [readsFile()] : [];
}

export const documentFlow = (settings: DocumentSettings & { fields: { name: string }[] }): FieldFlow =>
  readerFlow(settings.fields, settings.isInField ? settings.sourceField : undefined);

async function* download(url: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  yield* (await import('../../../io/network/download.js')).download(url, signal);
}

/** The input rows, in batches. Under a limit they come one by one, so that those after it do not count as read. */
export async function* sourceRows({ limit }: DocumentSettings, { input }: Step): AsyncGenerator<Row[]> {
  const mostRows = limit > 0 ? 1 : undefined;
  for (let rows = await input.read(mostRows); rows; rows = await input.read(mostRows)) yield rows;
}

/**
 * Yields the documents to read. With `ignoresRequired`, a missing required file is no error if no file is found at all.
 */
export async function* documentsOf(
  settings: DocumentSettings,
  step: Step,
  ignoresRequired = false,
): AsyncGenerator<Document> {
  function* inFile(file: InputFile, row: Row): Generator<Document> {
    if (settings.skipsEmpty && file.kind === 'file' && !file.size) return;
    if (settings.addsToResult && file.kind === 'file') addReadFile(step, file);
    yield { row, file, chunks: () => readChunks(file) };
  }

  if (!settings.isInField) {
    const listed = await step.files.listFiles(settings.files);
    const files = ignoresRequired && !listed.files.length ? [] : requireListed(listed);
    if (!files.length && !settings.allowsNoFiles) throw new Error('There is no file to read.');
    for (const file of files) yield* inFile(file, []);
    return;
  }

  for await (const rows of sourceRows(settings, step)) {
    const read = step.input.layout.find(settings.sourceField).readerAs('String');
    for (const row of rows) {
      const value = read(row) ?? '';
      const isUrl = readsUrls(settings);
      if (isUrl && /^https?:/i.test(value)) yield { row, chunks: () => download(value, step.signal) };
      else if (isUrl || settings.isFileName) yield* inFile(await step.files.find(step.variables.expand(value)), row);
      else yield { row, text: value, chunks: () => [Buffer.from(value)] };
    }
  }
}

/** The text of a document that is a file or a download, read as UTF-8. Undefined if a field held the document. */
export const textOfDocument = ({ file, text, chunks }: Document, step: Step): FileText | undefined =>
  text === undefined
    ? new FileText(step, { name: file?.path ?? '', encoding: 'UTF-8', chunks, isRepeatable: Boolean(file?.size) })
    : undefined;

/** The fields that come after those read from the document. */
export const documentFields = (settings: DocumentSettings): Field[] => [
  ...textField(settings.fileNameField, 250),
  ...countField(settings.rowNumberField),
  ...fileFields(settings.additional ?? {}),
];

/** Without a file, Kettle gives the size 0, and says that it is not hidden. */
function valueWithoutFile({ type }: Field): Value {
  if (type === 'Integer') return 0;
  return type === 'Boolean' ? false : null;
}

/** Returns a function that adds the values of `documentFields` to a row. */
export function documentValues(
  settings: DocumentSettings,
  { file }: Pick<Document, 'file'>,
): (row: Row, rowNumber: number) => Row {
  const { fileNameField, rowNumberField, additional = {} } = settings;
  const fileDetails = file ? fileValues(additional, file) : fileFields(additional).map(valueWithoutFile);
  return (row, rowNumber) => {
    if (fileNameField) row.push(file ? fileNameOf(file) : null);
    if (rowNumberField) row.push(rowNumber);
    for (const value of fileDetails) row.push(value);
    return row;
  };
}

/** Adds the file's name to an error. An error that only signals the end of the step is thrown again, unchanged. */
export function withFileName(file: InputFile | undefined, error: unknown): unknown {
  if (isStop(error) || error instanceof EnoughRows) throw error;
  if (file && error instanceof UnsupportedError)
    return new UnsupportedError(`${error.what} (${file.path})`, error.advice);
  if (!file || error instanceof FileError) return error;
  return new FileError({ file: file.path, line: invalidLineOf(error) }, messageOf(error));
}

/** Adds the file's name to any error of the work that reads it. */
export const readingFile = <T>(file: InputFile | undefined, work: Promise<T>): Promise<T> =>
  work.catch((error: unknown) => {
    throw withFileName(file, error);
  });

/** The step and field that give the names of the files to read. */
export const namesFromStep = onlyIf(
  flag('accept_filenames', { label: 'Accept filenames from previous step' }),
  group('', {
    step: required(infoStep('accept_stepname', { label: 'Step to read filenames from' })),
    field: required(fieldName('accept_field', { label: 'Field in the input to use as filename' })),
  }),
);

/** The field that holds the documents or their names, if they come from one. */
export const documentField = (tag: string, label: string): Setting<string> =>
  usedIf(({ isInField }: { isInField: boolean }) => isInField, required(fieldName(tag, { label })));
