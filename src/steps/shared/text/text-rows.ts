import { isUtf8 } from 'node:buffer';
import type { DecoderContext } from '../../../sdk/index.js';
import type { InputFile } from '../../../io/input-file.js';
import { PieceError } from '../../../io/text-source.js';
import { messageOf } from '../../../values/errors.js';
import { markedText } from '../../../values/charsets/unicode.js';
import { field, type Field } from '../../../values/field.js';
import { cellParser, quickParser } from '../../../values/parse.js';
import { platform } from '../../../values/platform.js';
import { rowMaker } from '../../../values/unroll.js';
import { ValueError, type Row, type Value } from '../../../values/value.js';
import { declaredField } from '../field-settings.js';
import { invalidPiece, type FileText } from '../file-text.js';
import { fileFields, fileValues } from '../input-files.js';
import { OPEN_ENCLOSURE, refuseConflict } from './delimited-input.js';
import { textScanner, withLfOnly } from './escaping-scanner.js';
import { countField, textField } from './file-source.js';
import type { CellSettings, Edition, InputSettings } from './input-settings.js';
import { lineSplitter } from './line-cells.js';

const cellField = (cell: CellSettings, { lenientDates, dateLocale }: InputSettings): Field =>
  declaredField(cell, { trim: cell.trim, lenientDate: lenientDates, locale: dateLocale });

/** The fields of a row, but for those passed through. */
export function ownFields(settings: InputSettings, edition: Edition): Field[] {
  const { fields, ignoredErrors: errors, fileNameField, rowNumberField } = settings;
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

/** The values from the file name on, with a null for the row number. */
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

/** Compiles the reading of one cell's text, which is undefined where a line is short. */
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

/** Is told the faults of a record that are ignored, and gives them with their place. */
export type FaultReport = (messages: string[]) => string[];

/** With `source`, the cells may have marks of invalid bytes. */
export type RowReader = (cells: string[], frame: RowFrame, report?: FaultReport, source?: FileText) => Row | undefined;

/** The values of the error fields. */
const faultValues = ({ ignoredErrors: ignored }: InputSettings, names: string[], messages: string[]): Row => [
  ...(ignored?.countField ? [names.length] : []),
  ...(ignored?.namesField ? [names.join('\t')] : []),
  ...(ignored?.textField ? [messages.join('\n')] : []),
];

/** Compiles the making of a row from the texts of its cells, with every option. A bad line may give none. */
export function rowReader(settings: InputSettings, edition: Edition): RowReader {
  const { ignoredErrors: ignored, fields } = settings;
  const readers = fields.map((cell) => cellReader(cell, settings, edition));
  const lastValues: Row = fields.map(() => null);
  const noFaults = faultValues(settings, [], []);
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
    const faults = names.length ? faultValues(settings, names, report?.(messages) ?? messages) : noFaults;
    if (names.length && ignored?.skipsLine) return undefined;
    for (let i = 0; i < fields.length; i++)
      if (fields[i].repeats) lastValues[i] = row[leading.length + i] ??= lastValues[i];
    for (const value of faults) row.push(value);
    for (const value of trailing) row.push(value);
    return row;
  };
}

export interface PieceSource extends RowFrame {
  /** Given where the lines of faults are wanted, which keeps the pieces on one thread. */
  reportAt?: (piece: Buffer, at: number) => FaultReport;
}

/** Reads pieces in which every record is a row, on any thread. */
export function textDecoder(context: DecoderContext<InputSettings, PieceSource>): (piece: Buffer) => void {
  const { settings, unneeded, source, step } = context;
  const scanner = textScanner(settings);
  let hasCr = false;
  const textAt = (index: number): string => {
    const text = scanner.text(index);
    return hasCr && text.includes('\r') ? withLfOnly(text) : text;
  };
  const readers = settings.fields.map((cell, index) => {
    if (cell.type === 'String' && unneeded[source.leading.length + index]) return () => null;
    const read = cellReader(cell, settings, 'new');
    const quick = cell.nullIf ? undefined : quickParser(cellField(cell, settings));
    const isPlainText = cell.type === 'String' && cell.trim === 'none' && !cell.nullIf;
    return (): Value => {
      if (index >= scanner.count) return read();
      const start = scanner.cells[3 * index];
      const end = scanner.cells[3 * index + 1];
      // Text that starts with a visible ASCII character is not blank, so no rule for nulls can touch it.
      if (isPlainText && start < end && scanner.bytes[start] > 32 && scanner.bytes[start] < 128) return textAt(index);
      return (start < end ? quick?.(scanner.bytes, start, end) : undefined) ?? read(textAt(index));
    };
  });
  const constants = (values: Row): (() => Value)[] => values.map((value) => () => value);
  const after = [...faultValues(settings, [], []), ...source.trailing];
  const readGoodRow = rowMaker<void>([...constants(source.leading), ...readers, ...constants(after)]);
  const readAnyRow = rowReader(settings, 'new');
  function readRow(): Row | undefined {
    try {
      return readGoodRow();
    } catch {
      const cells = Array.from({ length: scanner.count }, (_, index) => textAt(index));
      return readAnyRow(cells, source, source.reportAt?.(scanner.bytes, scanner.start));
    }
  }
  const splitter = lineSplitter(settings, 'new');
  function readCheckedRow(text: FileText): Row | undefined {
    const record = scanner.bytes.subarray(scanner.start, scanner.at);
    if (isUtf8(record)) return readRow();
    const cells = splitter.split(withLfOnly(markedText(record)));
    return readAnyRow(cells, source, source.reportAt?.(scanner.bytes, scanner.start), text);
  }
  return (piece) => {
    const invalid = invalidPiece(piece);
    refuseConflict(piece, scanner, settings);
    hasCr = piece.includes(13);
    try {
      for (scanner.load(piece); scanner.next();) {
        if (scanner.isOpen) throw new Error(OPEN_ENCLOSURE);
        step.counters.input++;
        const row = invalid ? readCheckedRow(invalid.source) : readRow();
        if (row) step.put(row);
      }
    } catch (error) {
      throw new PieceError(piece, scanner.start, error);
    }
  };
}
