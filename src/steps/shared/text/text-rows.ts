import { isUtf8 } from 'node:buffer';
import type { Decoder, DecoderContext } from '../../../sdk/index.js';
import { scannerFor, withLfOnly } from '../../../formats/delimited/escaping-scanner.js';
import { refuseConflict } from '../../../formats/delimited/header.js';
import { OPEN_ENCLOSURE } from '../../../formats/delimited/record-scanner.js';
import { RowReader as RecordReader, type ReadField } from '../../../formats/delimited/row-reader.js';
import { fileNameOf, type InputFile } from '../../../io/file-system/input-file.js';
import { ChunkError } from '../../../io/text/text-source.js';
import { markedText } from '../../../values/charsets/unicode.js';
import { attempt, messageOf } from '../../../values/errors.js';
import { field, type Field } from '../../../values/field.js';
import { cellParser, quickParser } from '../../../values/parse.js';
import { platform } from '../../../values/platform.js';
import { ValueError, type Row, type Value } from '../../../values/value.js';
import { declaredField } from '../field-settings.js';
import { countField, fileFields, fileValues, textField } from '../file-fields.js';
import { invalidChunk, type FileText } from '../file-text.js';
import type { CellSettings, Edition, InputSettings } from './input-settings.js';
import { lineSplitter } from './line-reading.js';

const cellField = (cell: CellSettings, { lenientDates, dateLocale }: InputSettings): Field =>
  declaredField(cell, { trim: cell.trim, lenientDate: lenientDates, locale: dateLocale });

/** The fields of a row, except those that are passed through from the input. */
export function ownFields(settings: InputSettings, edition: Edition): Field[] {
  const { fields, ignoredErrors: errors, fileNameField, rowNumberField } = settings;
  // The new step gives the file's size as a String.
  const isTextualSize = ({ type }: Field): boolean => edition === 'new' && type === 'Integer';
  return [
    ...fields.map((cell) => cellField(cell, settings)),
    ...countField(errors?.countField),
    ...textField(errors?.namesField),
    ...textField(errors?.textField),
    ...textField(fileNameField, 100),
    ...countField(rowNumberField),
    ...fileFields(settings.fileFields).map((each) =>
      isTextualSize(each) ? field(each.name, 'String', { length: 9 }) : each,
    ),
  ];
}

/** The last values of a row, from the file name on. The row number is left null. */
export function trailingValues(settings: InputSettings, edition: Edition, file: InputFile): Row {
  const types = fileFields(settings.fileFields).map(({ type }) => type);
  return [
    ...(settings.fileNameField ? [fileNameOf(file)] : []),
    ...(settings.rowNumberField ? [null] : []),
    ...fileValues(settings.fileFields, file).map((value, i) =>
      edition === 'new' && types[i] === 'Integer' ? String(file.size) : value,
    ),
  ];
}

/** Compiles the parsing of one cell's text. The text is undefined if the line has too few cells. */
function cellReader(cell: CellSettings, settings: InputSettings, edition: Edition): (text?: string) => Value {
  const parse = cellParser(cellField(cell, settings), cell);
  const empty = platform.emptyIsNull ? '' : undefined;
  const nullText = edition === 'new' && cell.nullIf ? cell.nullIf : undefined;
  return (text) => parse(text === undefined || text === empty || text === nullText ? null : text);
}

/** The values that come before and after the cells in every row of a file. */
export interface RowFrame {
  leading: Row;
  trailing: Row;
}

/** The row number is the first of the trailing values, or the second if the file name comes before it. */
export const rowNumberFromEnd = ({ fileNameField }: InputSettings, { trailing }: RowFrame): number =>
  trailing.length - (fileNameField ? 1 : 0);

/** Gets the messages of a record's ignored errors, and returns them with the file and line added. */
export type ErrorReport = (messages: string[]) => string[];

/** With `source`, the cells may have marks of invalid bytes. */
export type RowReader = (cells: string[], frame: RowFrame, report?: ErrorReport, source?: FileText) => Row | undefined;

/** The values of the error fields. */
const errorValues = ({ ignoredErrors: ignored }: InputSettings, names: string[], messages: string[]): Row => [
  ...(ignored?.countField ? [names.length] : []),
  ...(ignored?.namesField ? [names.join('\t')] : []),
  ...(ignored?.textField ? [messages.join('\n')] : []),
];

/** Compiles the slow reader of rows, which supports every option. It returns no row for a bad line that is skipped. */
export function rowReader(settings: InputSettings, edition: Edition): RowReader {
  const { ignoredErrors: ignored, fields } = settings;
  const readers = fields.map((cell) => cellReader(cell, settings, edition));
  const lastValues: Row = fields.map(() => null);
  const noErrors = errorValues(settings, [], []);
  return (cells, { leading, trailing }, report, source) => {
    const row = leading.slice();
    const names: string[] = [];
    const messages: string[] = [];
    for (let i = 0; i < fields.length; i++) {
      try {
        row.push(readers[i](source && i < cells.length ? source.valid(cells[i], row.length) : cells[i]));
      } catch (error) {
        if (!ignored || !(error instanceof ValueError)) throw error;
        names.push(fields[i].name);
        messages.push(messageOf(error));
        row.push(null);
      }
    }

    const errors = names.length ? errorValues(settings, names, report?.(messages) ?? messages) : noErrors;
    if (names.length && ignored?.skipsLine) return undefined;
    for (let i = 0; i < fields.length; i++)
      if (fields[i].repeats) lastValues[i] = row[leading.length + i] ??= lastValues[i];
    for (const value of errors) row.push(value);
    for (const value of trailing) row.push(value);
    return row;
  };
}

/** The `values` that come with each chunk are those of its file's `RowFrame`, with the number of the file's first row. */
export interface ChunkSource {
  leadingCount: number;
  /** How much a row's number is above that of the row before. */
  numberStep: number;
  /** Set if errors need their line numbers. The chunks are then decoded on the main thread. */
  reportAt?: (chunk: Buffer, at: number) => ErrorReport;
}

/** Decodes chunks in which every record is a row. It runs on any thread. */
export function textDecoder(context: DecoderContext<InputSettings, ChunkSource>): Decoder {
  const { settings, unneeded, writtenAs, source, step } = context;
  const scanner = scannerFor(settings);
  let hasCr = false;
  const textAt = (index: number): string => {
    const text = scanner.text(index);
    return hasCr && text.includes('\r') ? withLfOnly(text) : text;
  };

  const readFields = settings.fields.map((cell, column): ReadField => {
    const field = cellField(cell, settings);
    const place = source.leadingCount + column;
    const readText = cellReader(cell, settings, 'new');
    const quick = cell.nullIf ? undefined : quickParser(field);
    function read(): Value {
      if (column >= scanner.count) return readText();
      const start = scanner.cells[3 * column];
      const end = scanner.cells[3 * column + 1];
      return (start < end ? quick?.(scanner.bytes, start, end) : undefined) ?? readText(textAt(column));
    }
    return {
      column,
      place,
      field,
      read,
      empty: attempt(() => readText('')),
      isSpecial: cell.nullIf !== '',
      isUnneeded: unneeded[place],
      written: writtenAs[place],
    };
  });
  const reader = new RecordReader(scanner, readFields, []);
  let frame: RowFrame = { leading: [], trailing: [] };
  const readAnyRow = rowReader(settings, 'new');

  function readRow(): Row | undefined {
    try {
      return reader.read();
    } catch {
      if (scanner.isOpen) return undefined;
      const cells = Array.from({ length: scanner.count }, (_, index) => textAt(index));
      return readAnyRow(cells, frame, source.reportAt?.(scanner.bytes, scanner.start));
    }
  }

  const splitter = lineSplitter(settings, 'new');
  function readCheckedRow(text: FileText): Row | undefined {
    scanner.rescan();
    if (scanner.isOpen) return undefined;
    const record = scanner.bytes.subarray(scanner.start, scanner.at);
    if (isUtf8(record)) {
      scanner.at = scanner.start;
      scanner.begin();
      return readRow();
    }
    const cells = splitter.split(withLfOnly(markedText(record)));
    return readAnyRow(cells, frame, source.reportAt?.(scanner.bytes, scanner.start), text);
  }

  return (chunk, { values, recordsBefore }) => {
    frame = { leading: values.slice(0, source.leadingCount), trailing: values.slice(source.leadingCount) };
    const cells = readFields.map(() => null);
    reader.template = [...frame.leading, ...cells, ...errorValues(settings, [], []), ...frame.trailing];
    const numberFromEnd = rowNumberFromEnd(settings, frame);
    const firstNumber = settings.rowNumberField ? (frame.trailing.at(-numberFromEnd) as number) : 0;
    let number = recordsBefore;
    const invalid = invalidChunk(chunk);
    refuseConflict(chunk, scanner, settings);
    hasCr = chunk.includes(13);
    try {
      for (scanner.load(chunk); scanner.begin();) {
        step.counters.input++;
        const row = invalid ? readCheckedRow(invalid.source) : readRow();
        if (scanner.isOpen) {
          step.counters.input--;
          throw new Error(OPEN_ENCLOSURE);
        }
        if (!row) continue;
        if (settings.rowNumberField) row[row.length - numberFromEnd] = firstNumber + source.numberStep * number++;
        step.put(row);
      }
    } catch (error) {
      throw new ChunkError(chunk, scanner.start, error);
    }
  };
}
