import {
  EnoughRows,
  fieldName,
  flag,
  group,
  infoStep,
  integer,
  isStop,
  onlyIf,
  readsFile,
  readsUrl,
  required,
  usedIf,
  type Effect,
  type FieldFlow,
  type Permission,
  type Setting,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import type { Chunks } from '../../../io/archive.js';
import { inputFile, readChunks, type InputFile } from '../../../io/input-file.js';
import { listFiles, requireListed } from '../../../io/listing.js';
import { FileError, messageOf, UnsupportedError } from '../../../values/errors.js';
import type { Field } from '../../../values/field.js';
import type { Row, Value } from '../../../values/value.js';
import { FileText } from '../file-text.js';
import {
  addReadFile,
  fileFields,
  fileFieldSettings,
  fileList,
  fileValues,
  readerFlow,
  readsFiles,
} from '../input-files.js';
import { invalidLineOf } from '../invalid-bytes.js';
import { countField, fileNameFieldSetting, rowNumberFieldSetting, textField } from '../text/file-source.js';

/** What the steps that read whole documents, from files or from a field, have in common. */
export const documentSettings = {
  files: fileList(),
  isInField: flag('IsInFields', {
    label: 'Source is defined in a field',
    about: 'The documents come from an input field, and the file list is not used.',
  }),
  isFileName: flag('IsAFile', {
    label: 'Source is a filename',
    about: 'The source field holds the name of a file, not the document itself.',
  }),
  isUrl: flag('readurl', {
    label: 'Read source as URL',
    about: 'The source field holds a URL, not the document itself.',
  }),
  skipsEmpty: flag('IsIgnoreEmptyFile', { label: 'Ignore empty file' }),
  allowsNoFiles: flag('doNotFailIfNoFile', { label: 'Do not raise an error if no files' }),
  addsToResult: flag('addresultfile', { label: 'Add files to result filesname' }),
  limit: integer('limit', { label: 'Limit', default: 0, about: 'The most rows to read. With 0, there is no limit.' }),
  fileNameField: fileNameFieldSetting,
  rowNumberField: rowNumberFieldSetting,
  additional: group('', fileFieldSettings),
};

type Settings = SettingsOf<typeof documentSettings> & { sourceField: string };

export interface Document {
  /** The input row that it came by; empty for a listed file. */
  row: Row;
  file?: InputFile;
  /** The document itself, where a field held it. */
  text?: string;
  chunks: () => Chunks;
}

const readsUrls = ({ isInField, isFileName, isUrl }: Settings): boolean => isInField && isUrl && !isFileName;

export const reachOfSource = (settings: Settings): Permission[] => (readsUrls(settings) ? ['network'] : []);

export function documentEffects(settings: Settings): Effect[] {
  if (!settings.isInField) return readsFiles(settings.files, false);
  // A field of URLs may hold file names too.
  if (readsUrls(settings)) return [readsUrl(), readsFile()];
  return settings.isFileName ? [readsFile()] : [];
}

export const documentFlow = (settings: Settings & { fields: { name: string }[] }): FieldFlow =>
  readerFlow(settings.fields, settings.isInField ? settings.sourceField : undefined);

async function* download(url: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`${new URL(url).host} answered with the status ${response.status}.`);
  for await (const bytes of response.body ?? []) yield Buffer.from(bytes as Uint8Array);
}

/** With `excusesRequired`, finding no file at all is no fault of the required ones. */
export async function* documentsOf(settings: Settings, step: Step, excusesRequired = false): AsyncGenerator<Document> {
  function* inFile(file: InputFile, row: Row): Generator<Document> {
    if (settings.skipsEmpty && file.kind === 'file' && !file.size) return;
    if (settings.addsToResult && file.kind === 'file') addReadFile(step, file);
    yield { row, file, chunks: () => readChunks(file) };
  }
  if (!settings.isInField) {
    const listed = await listFiles(settings.files);
    const files = excusesRequired && !listed.files.length ? [] : requireListed(listed);
    if (!files.length && !settings.allowsNoFiles) throw new Error('There is no file to read.');
    for (const file of files) yield* inFile(file, []);
    return;
  }
  for await (const rows of step.input) {
    const read = step.input.layout.find(settings.sourceField).readerAs('String');
    for (const row of rows) {
      const value = read(row) ?? '';
      const isUrl = readsUrls(settings);
      if (isUrl && /^https?:/i.test(value)) yield { row, chunks: () => download(value, step.signal) };
      else if (isUrl || settings.isFileName) yield* inFile(await inputFile(step.variables.expand(value)), row);
      else yield { row, text: value, chunks: () => [Buffer.from(value)] };
    }
  }
}

/** The text of a document that is a file or a download in UTF-8. */
export const textOfDocument = ({ file, text, chunks }: Document, step: Step): FileText | undefined =>
  text === undefined
    ? new FileText(step, { name: file?.path ?? '', encoding: 'UTF-8', chunks, isRepeatable: Boolean(file?.size) })
    : undefined;

/** The fields that follow a document's own. */
export const documentFields = (settings: Settings): Field[] => [
  ...textField(settings.fileNameField, 250),
  ...countField(settings.rowNumberField),
  ...fileFields(settings.additional),
];

/** Without a file, Kettle gives the size 0, and says that it is not hidden. */
const blankOf = ({ type }: Field): Value => (type === 'Integer' ? 0 : type === 'Boolean' ? false : null);

/** Adds the values of `documentFields` to a row. */
export function documentValues(settings: Settings, { file }: Document): (row: Row, rowNumber: number) => Row {
  const { fileNameField, rowNumberField, additional } = settings;
  const facts = file ? fileValues(additional, file) : fileFields(additional).map(blankOf);
  return (row, rowNumber) => {
    if (fileNameField) row.push(file?.path ?? null);
    if (rowNumberField) row.push(rowNumber);
    for (const fact of facts) row.push(fact);
    return row;
  };
}

/** A fault in a document, told with its file. What only ends the step is thrown on. */
export function faultIn(file: InputFile | undefined, error: unknown): unknown {
  if (isStop(error) || error instanceof EnoughRows) throw error;
  if (file && error instanceof UnsupportedError)
    return new UnsupportedError(`${error.what} (${file.path})`, error.advice);
  if (!file || error instanceof FileError) return error;
  return new FileError({ file: file.path, line: invalidLineOf(error) }, messageOf(error));
}

/** Tells the faults of some work with the file that it reads. */
export const readingFile = <T>(file: InputFile | undefined, work: Promise<T>): Promise<T> =>
  work.catch((error: unknown) => {
    throw faultIn(file, error);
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
