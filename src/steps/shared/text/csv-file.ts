import { isUtf8 } from 'node:buffer';
import {
  expanded,
  flag,
  list,
  newField,
  path,
  readsFile,
  required,
  text,
  usedIf,
  type ChunkOptions,
  type Decoder,
  type DecoderContext,
  type Effect,
  type FieldFlow,
  type LayoutContext,
  type PureStep,
  type SettingsOf,
  type Step,
} from '../../../sdk/index.js';
import {
  countFieldNames,
  firstRecords,
  isSeparatorLine,
  refuseConflict,
  singleColumnMessage,
  wrongHeaderMessage,
} from '../../../formats/delimited/header.js';
import { emptyValue, OPEN_ENCLOSURE, RecordScanner } from '../../../formats/delimited/record-scanner.js';
import { RowReader, type ReadField } from '../../../formats/delimited/row-reader.js';
import type { InputFile } from '../../../io/file-system/input-file.js';
import { ChunkError, type TextSource } from '../../../io/text/text-source.js';
import { referencesIn } from '../../../project/variables.js';
import { markedText } from '../../../values/charsets/unicode.js';
import { FileError, messageOf } from '../../../values/errors.js';
import { field, type Field } from '../../../values/field.js';
import { Layout, nullRow } from '../../../values/layout.js';
import { isNumericType, ValueError, type Row, type Value } from '../../../values/value.js';
import { declaredField, injectable, newFieldSettings, trimSetting } from '../field-settings.js';
import { invalidChunk, type InvalidChunk } from '../file-text.js';
import { fieldTags } from '../get-fields.js';
import { filesNamedBy, readerFlow } from '../input-files.js';
import { InvalidBytesError } from '../invalid-bytes.js';
import { fieldInjectionKeys, lazyField } from './delimited-input.js';

export const csvSettings = {
  file: path('filename', { label: 'Filename', inject: 'FILENAME' }),
  fileField: text('filename_field', {
    label: 'The filename field (data from previous steps)',
    inject: 'FILENAME_FIELD',
    about: 'If a hop leads to the step, this input field names the files.',
    names: 'field',
  }),
  includesFileName: flag('include_filename', {
    label: 'Include the filename in the output',
    inject: 'INCLUDE_FILENAME',
  }),
  rowNumberField: newField('rownum_field', { label: 'The row number field name (optional)', inject: 'ROW_NUM_FIELD' }),
  separator: usedIf(
    ({ fields }: { fields: unknown[] }) => fields.length > 1,
    required(expanded('separator', { label: 'Delimiter', inject: 'DELIMITER' })),
  ),
  enclosure: expanded('enclosure', { label: 'Enclosure', inject: 'ENCLOSURE' }),
  hasHeader: flag('header', { label: 'Header row present', inject: 'HEADER_PRESENT' }),
  isLazy: flag('lazy_conversion', {
    label: 'Lazy conversion',
    inject: 'LAZY_CONVERSION',
    about: 'Keeps each value as text until a step needs its type.',
  }),
  addsToResult: flag('add_filename_result', { label: 'Add filename to result', inject: 'ADD_FILENAME_RESULT' }),
  isParallel: flag('parallel', {
    label: 'Running in parallel',
    inject: 'PARALLEL',
    about: 'The copies of the step share the reading, so that each row is read once.',
  }),
  encoding: expanded('encoding', { label: 'File encoding', inject: 'ENCODING', holds: 'encoding' }),
  fields: list('fields/field', injectable({ ...newFieldSettings, trim: trimSetting }, fieldInjectionKeys), {
    label: 'Fields',
    getFields: { from: 'CSV file', ...fieldTags, trim: 'trim_type' },
  }),
};

export type CsvSettings = SettingsOf<typeof csvSettings>;

/** What a decoder needs to know about the file that its chunks are from. */
export interface CsvSource {
  /** The column of each declared field, or -1. */
  columns: number[];
  /** The number of columns that a record must reach before a bare line break ends it. */
  minColumns: number;
}

export interface NamedFile {
  file: InputFile;
  name: string;
}

interface CsvHeader {
  names: string[];
  end: number;
}

const namesFile = (settings: CsvSettings): boolean => settings.includesFileName && settings.fileField !== '';

export function csvFlow({ fields, fileField }: CsvSettings): FieldFlow {
  const flow = readerFlow(fields, fileField, false);
  // Variables in the field's name are replaced only when the step runs.
  return referencesIn(fileField).length ? { ...flow, reads: 'all' } : flow;
}

/** The hops decide whether the file or the field counts, so both are declared if both are set. */
export const csvEffects = ({ file, fileField }: CsvSettings): Effect[] =>
  file && fileField ? [readsFile(file), readsFile()] : [readsFile(file)];

export function csvLayout({ settings }: { settings: CsvSettings }): Layout {
  const { fields, encoding, isLazy, fileField, rowNumberField } = settings;
  const declared = fields.map((each) => declaredField(each, { trim: each.trim, encoding, sourceMask: each.mask }));
  return Layout.empty.add(
    ...(isLazy ? declared.map(lazyField) : declared),
    ...(namesFile(settings) ? [field(fileField, 'String')] : []),
    ...(rowNumberField ? [field(rowNumberField, 'Integer', { length: 10 })] : []),
  );
}

/** For `check`: if a hop leads to the step, its rows must name the files. */
export function findFileField({ settings, input, variables }: LayoutContext<CsvSettings>): void {
  input.find(variables.expand(settings.fileField));
}

export function requireFileName({ settings, step }: { settings: CsvSettings; step: Step }): undefined {
  if (!settings.file && !step.input.isConnected) throw new Error('The file name is empty.');
}

export async function csvFiles(settings: CsvSettings, step: Step): Promise<NamedFile[]> {
  if (!step.input.isConnected) return [{ file: await step.files.find(settings.file), name: settings.file }];
  const files: NamedFile[] = [];
  for await (const { file, name } of filesNamedBy(step, step.variables.expand(settings.fileField)))
    files.push({ file, name });
  return files;
}

/** Kettle puts this description of a field on the error hop, in place of its name. */
function typeLabel({ type, length, precision }: Field): string {
  const size = type !== 'Integer' && precision > 0 ? `${length}, ${precision}` : length;
  return `${type}${isNumericType(type) && length > 0 ? `(${size})` : ''}<binary-string>`;
}

/** Throws if a field of the current record is kept and has invalid bytes. */
function checkBytes(scanner: RecordScanner, column: number, index: number, { source }: InvalidChunk): void {
  if (column >= 0 && column < scanner.count) source.valid(markedText(scanner.bytesOf(column)), index);
}

/** Checks the bytes of the record at which the scanner stands, and goes back to its start. */
function checkRecord(scanner: RecordScanner, columns: number[], invalid: InvalidChunk): void {
  scanner.rescan();
  if (!isUtf8(scanner.bytes.subarray(scanner.start, scanner.at)))
    for (const [index, column] of columns.entries()) checkBytes(scanner, column, index, invalid);
  scanner.at = scanner.start;
  scanner.begin();
}

interface Rejected {
  fields: Field[];
  columns: number[];
  row: Row;
  invalid: InvalidChunk | undefined;
}

/** Sends the current record down the error hop, with nulls for the values that cannot be read. */
function rejectRecord(scanner: RecordScanner, { fields, columns, row, invalid }: Rejected, step: PureStep): void {
  const errors: { type: string; message: string }[] = [];
  for (const [i, each] of fields.entries()) {
    try {
      if (invalid) checkBytes(scanner, columns[i], i, invalid);
      row[i] = columns[i] < 0 ? null : scanner.reader(columns[i], each)();
    } catch (error) {
      const place = error instanceof InvalidBytesError && invalid?.placeAt(scanner.start);
      const message = place ? new FileError(place, error.message).message : messageOf(error);
      errors.push({ type: typeLabel(each), message });
    }
  }
  step.reject(row, {
    count: errors.length,
    description: errors.map(({ message }) => message).join(', '),
    fields: errors.map(({ type }) => type).join(', '),
    code: 'CSVINPUT001',
  });
}

/** The options for the chunks of a file. `name` is as the settings or the input row gave it. */
export const csvChunkOptions = (settings: CsvSettings, name: string, text: TextSource): ChunkOptions => ({
  values: [name],
  numbersRecords: settings.rowNumberField !== '',
  explain: (error) => text.explain(error),
});

export function csvDecoder(context: DecoderContext<CsvSettings, CsvSource>): Decoder {
  const { settings, output, unneeded, writtenAs, source, step } = context;
  const scanner = new RecordScanner(settings, source.minColumns);
  const fields = output.fields
    .slice(0, settings.fields.length)
    .map((each) => (each.lazy ? field(each.name, 'String') : each));
  const readFields = fields.map((each, place): ReadField => {
    const column = source.columns[place];
    // Kettle pads an empty lazy number when it writes it, but not a null one.
    const { lazy, type } = output.fields[place];
    const empty = lazy && (type === 'Integer' || type === 'Number') ? '' : emptyValue(each);
    return {
      column,
      place,
      field: output.fields[place],
      read: scanner.reader(column, each, empty),
      empty,
      isUnneeded: unneeded[place],
      written: writtenAs[place],
    };
  });
  const reader = new RowReader(
    scanner,
    readFields,
    Array.from(output.fields, () => null),
  );
  const nameIndex = namesFile(settings) ? fields.length : -1;
  const numberIndex = settings.rowNumberField ? output.size - 1 : -1;
  let fileName: Value = null;
  let rowNumber = 0;
  const completed = (row: Row): Row => {
    if (nameIndex >= 0) row[nameIndex] = fileName;
    if (numberIndex >= 0) row[numberIndex] = ++rowNumber;
    return row;
  };

  return (chunk, { values, recordsBefore }) => {
    [fileName] = values;
    rowNumber = recordsBefore;
    const invalid = invalidChunk(chunk);
    refuseConflict(chunk, scanner, settings);
    for (scanner.load(chunk); scanner.begin();) {
      step.counters.input++;
      try {
        if (invalid) checkRecord(scanner, source.columns, invalid);
        const row = reader.read();
        if (scanner.isOpen) throw new Error(OPEN_ENCLOSURE);
        step.put(completed(row));
      } catch (error) {
        scanner.rescan();
        if (scanner.isOpen) throw new ChunkError(chunk, scanner.start, OPEN_ENCLOSURE);
        if (!step.hasErrorHop || !(error instanceof ValueError)) throw new ChunkError(chunk, scanner.start, error);
        const row = completed(nullRow(output.size));
        rejectRecord(scanner, { fields, columns: source.columns, row, invalid }, step);
      }
    }
  };
}

/** Reads the names in a file's header, and the offset at which it ends. Returns undefined for an empty file. */
export async function readHeader(source: TextSource, settings: CsvSettings): Promise<CsvHeader | undefined> {
  const { fields, separator } = settings;
  const records = await firstRecords(source, new RecordScanner(settings), 2);
  if (records.length > 1 && isSeparatorLine(records[0].text, separator) && countFieldNames(records[1].cells, fields))
    records.shift();
  const header = records.at(0);
  const next = records.at(1);
  if (!header) return undefined;

  const problem =
    header.cells.length === 1 && fields.length > 1
      ? singleColumnMessage(header.text, separator)
      : next && wrongHeaderMessage(header, next.cells, settings);
  if (problem) throw new ChunkError(header.chunk, header.start, problem);
  return { names: header.cells.map((name) => name.trim()), end: header.end };
}
