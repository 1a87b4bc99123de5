import { isUtf8 } from 'node:buffer';
import type { Decoder, DecoderContext } from '../../../sdk/index.js';
import { scannerFor, withLfOnly } from '../../../formats/delimited/escaping-scanner.js';
import { refuseConflict } from '../../../formats/delimited/header.js';
import { OPEN_ENCLOSURE } from '../../../formats/delimited/record-scanner.js';
import type { InputFile } from '../../../io/file-system/input-file.js';
import { ChunkError } from '../../../io/text/text-source.js';
import { markedText } from '../../../values/charsets/unicode.js';
import { messageOf } from '../../../values/errors.js';
import { field, type Field } from '../../../values/field.js';
import { cellParser, quickParser } from '../../../values/parse.js';
import { platform } from '../../../values/platform.js';
import { rowMaker } from '../../../values/unroll.js';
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
    ...(settings.fileNameField ? [file.path] : []),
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

/** The `values` that come with each chunk are those of its file's `RowFrame`. */
export interface ChunkSource {
  leadingCount: number;
  trailingCount: number;
  /** Set if errors need their line numbers. The chunks are then decoded on the main thread. */
  reportAt?: (chunk: Buffer, at: number) => ErrorReport;
}

/** Decodes chunks in which every record is a row. It runs on any thread. */
export function textDecoder(context: DecoderContext<InputSettings, ChunkSource>): Decoder {
  const { settings, unneeded, source, step } = context;
  const scanner = scannerFor(settings);
  let hasCr = false;
  const textAt = (index: number): string => {
    const text = scanner.text(index);
    return hasCr && text.includes('\r') ? withLfOnly(text) : text;
  };

  const readers = settings.fields.map((cell, index) => {
    if (cell.type === 'String' && unneeded[source.leadingCount + index]) return () => null;
    const read = cellReader(cell, settings, 'new');
    const quick = cell.nullIf ? undefined : quickParser(cellField(cell, settings));
    const isPlainText = cell.type === 'String' && cell.trim === 'none' && !cell.nullIf;
    return (): Value => {
      if (index >= scanner.count) return read();
      const start = scanner.cells[3 * index];
      const end = scanner.cells[3 * index + 1];
      // Text that starts with a visible ASCII character is not blank, so it cannot become null.
      if (isPlainText && start < end && scanner.bytes[start] > 32 && scanner.bytes[start] < 128) return textAt(index);
      return (start < end ? quick?.(scanner.bytes, start, end) : undefined) ?? read(textAt(index));
    };
  });

  let frame: RowFrame = { leading: [], trailing: [] };
  const readGoodRow = rowMaker<void>([
    ...Array.from({ length: source.leadingCount }, (_, i) => () => frame.leading[i]),
    ...readers,
    ...errorValues(settings, [], []).map((value) => () => value),
    ...Array.from({ length: source.trailingCount }, (_, i) => () => frame.trailing[i]),
  ]);
  const readAnyRow = rowReader(settings, 'new');

  function readRow(): Row | undefined {
    try {
      return readGoodRow();
    } catch {
      const cells = Array.from({ length: scanner.count }, (_, index) => textAt(index));
      return readAnyRow(cells, frame, source.reportAt?.(scanner.bytes, scanner.start));
    }
  }

  const splitter = lineSplitter(settings, 'new');
  function readCheckedRow(text: FileText): Row | undefined {
    const record = scanner.bytes.subarray(scanner.start, scanner.at);
    if (isUtf8(record)) return readRow();
    const cells = splitter.split(withLfOnly(markedText(record)));
    return readAnyRow(cells, frame, source.reportAt?.(scanner.bytes, scanner.start), text);
  }

  return (chunk, { values }) => {
    frame = { leading: values.slice(0, source.leadingCount), trailing: values.slice(source.leadingCount) };
    const invalid = invalidChunk(chunk);
    refuseConflict(chunk, scanner, settings);
    hasCr = chunk.includes(13);
    try {
      for (scanner.load(chunk); scanner.next();) {
        if (scanner.isOpen) throw new Error(OPEN_ENCLOSURE);
        step.counters.input++;
        const row = invalid ? readCheckedRow(invalid.source) : readRow();
        if (row) step.put(row);
      }
    } catch (error) {
      throw new ChunkError(chunk, scanner.start, error);
    }
  };
}
