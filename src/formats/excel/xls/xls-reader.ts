import { latin1Text } from '../../../values/short-text.js';
import { dateStylesOf, gridReader, rkNumber, type CellGrid } from '../binary-cells.js';
import type { Cell, WorkbookReader } from '../cells.js';
import { BIFF8_VERSION, id, NOT_A_NUMBER, RECORD_HEADER_BYTES, resultType, substream } from './xls-records.js';
import { codePageDecoder, TextCursor, type ByteDecoder } from './xls-text.js';

/** Makes the cell for a number that has a date format. */
type DateReader = (serial: number, is1904: boolean) => Cell;

const DEFAULT_SHEET_NAME = 'Sheet1';

/** In Excel 95, a long comment continues in NOTE records that have this row number. */
const CONTINUED_NOTE = 0xffff;

/** Steps through a stream of records without copying them. */
class RecordCursor {
  id = 0;
  /** Where the data of the current record starts and ends. */
  start = 0;
  end = 0;

  constructor(readonly stream: Buffer) {}

  /** Moves to the next record, or returns false at the end of the stream. */
  next(): boolean {
    const { stream, end: at } = this;
    if (at + RECORD_HEADER_BYTES > stream.length) return false;
    this.id = stream.readUInt16LE(at);
    this.start = at + RECORD_HEADER_BYTES;
    this.end = this.start + stream.readUInt16LE(at + 2);
    return true;
  }

  byte(offset: number): number {
    return this.stream[this.#position(offset, 1)];
  }

  word(offset: number): number {
    return this.stream.readUInt16LE(this.#position(offset, 2));
  }

  integer(offset: number): number {
    return this.stream.readInt32LE(this.#position(offset, 4));
  }

  double(offset: number): number {
    return this.stream.readDoubleLE(this.#position(offset, 8));
  }

  /** Takes the record's data from an offset on, and moves past the CONTINUE records that belong to it. */
  texts(offset: number): TextCursor {
    const { stream } = this;
    const records = [stream.subarray(this.start + offset, this.end)];
    while (this.end + RECORD_HEADER_BYTES <= stream.length && stream.readUInt16LE(this.end) === id.CONTINUE) {
      this.next();
      records.push(stream.subarray(this.start, this.end));
    }
    return new TextCursor(records);
  }

  #position(offset: number, byteCount: number): number {
    const at = this.start + offset;
    if (at + byteCount > this.end) throw new Error(`a record of type 0x${this.id.toString(16)} is too short`);
    return at;
  }
}

/** Reads a stream of BIFF8 records (Excel 97 to 2003) or BIFF5 records (Excel 5.0 and 95). */
class XlsParser {
  readonly #record: RecordCursor;
  readonly #readDate: DateReader;

  readonly #sheetNames: string[] = [];
  readonly #sheetNamesByOffset = new Map<number, string>();
  readonly #grids = new Map<string, CellGrid>();

  readonly #strings: string[] = [];
  readonly #formatCodes = new Map<number, string>();
  readonly #styleFormats: number[] = [];
  #showsDate: boolean[] = [];
  #is1904 = false;
  #isBiff8 = true;
  #decode: ByteDecoder = latin1Text;

  #grid: CellGrid = [];
  /** The position of the last formula. If its result is a text, that follows in a STRING record. */
  #formula: { row: number; column: number } | undefined;

  constructor(stream: Buffer, readDate: DateReader) {
    this.#record = new RecordCursor(stream);
    this.#readDate = readDate;
  }

  parse(): WorkbookReader {
    const record = this.#record;
    if (!record.next() || record.id !== id.BOF) throw new Error('it is not a workbook of Excel 5.0 or later');
    const version = record.word(0);
    this.#isBiff8 = version === BIFF8_VERSION || (version === 0 && record.word(2) === substream.GLOBALS);
    if (!this.#isBiff8) this.#decode = codePageDecoder(1252);

    if (this.#isBiff8 || record.word(2) === substream.GLOBALS) {
      this.#readSubstream();
      while (record.next() && record.id === id.BOF)
        this.#readSheet(this.#sheetNamesByOffset.get(record.start - RECORD_HEADER_BYTES));
    } else {
      // Some exporters write the records of one sheet, with no workbook around them.
      this.#sheetNames.push(DEFAULT_SHEET_NAME);
      this.#readSheet(DEFAULT_SHEET_NAME);
    }
    return gridReader(this.#sheetNames, this.#grids);
  }

  #readSheet(name: string | undefined): void {
    // The cells of a chart sheet are only copies of the values that it draws.
    const isChart = this.#record.word(2) === substream.CHART;
    this.#grid = [];
    this.#showsDate = dateStylesOf(this.#styleFormats, this.#formatCodes);
    const isComplete = this.#readSubstream();
    if (isComplete && name !== undefined) this.#grids.set(name, isChart ? [] : this.#grid);
  }

  /** Reads from a BOF record to its EOF record, and skips embedded charts. Returns false if the stream ends first. */
  #readSubstream(): boolean {
    const record = this.#record;
    let depth = 1;
    while (depth && record.next()) {
      if (record.id === id.BOF) depth++;
      else if (record.id === id.EOF) depth--;
      else if (depth === 1 && !this.#readCells()) this.#readWorkbookRecord();
    }
    return depth === 0;
  }

  #readWorkbookRecord(): void {
    const record = this.#record;
    switch (record.id) {
      case id.CODEPAGE:
        this.#decode = codePageDecoder(record.word(0));
        break;
      case id.DATEMODE:
        this.#is1904 = record.word(0) === 1;
        break;
      case id.XF:
        this.#styleFormats.push(record.word(2));
        break;
      case id.FORMAT:
        this.#formatCodes.set(record.word(0), this.#text(2, this.#isBiff8 ? 2 : 1));
        break;
      case id.BOUNDSHEET: {
        const offset = record.integer(0);
        const name = this.#text(6, 1, this.#isBiff8 ? latin1Text : this.#decode) || DEFAULT_SHEET_NAME;
        this.#sheetNames.push(name);
        this.#sheetNamesByOffset.set(offset, name);
        break;
      }
      case id.SST: {
        // Some writers give a count that is too high.
        const count = record.integer(4) >>> 0;
        const texts = record.texts(8);
        while (this.#strings.length < count && !texts.isAtEnd) this.#strings.push(texts.sharedString());
        break;
      }
    }
  }

  /** Returns false if the record holds no cells. A cell's record starts with its row, its column and its style. */
  #readCells(): boolean {
    const record = this.#record;
    switch (record.id) {
      case id.LABELSST:
        this.#setCell(this.#sharedString(record.integer(6)));
        break;
      case id.NUMBER:
        this.#setCell(this.#numberCell(record.double(6), record.word(4)));
        break;
      case id.RK:
        this.#setCell(this.#numberCell(rkNumber(record.integer(6)), record.word(4)));
        break;
      case id.BOOLERR:
        this.#setCell(record.byte(7) === 1 ? null : record.byte(6) === 1);
        break;
      case id.BLANK:
        this.#setCell(null);
        break;
      case id.LABEL:
      case id.RSTRING: {
        const cells = this.#row(record.word(0));
        const column = record.word(2);
        cells[column] = this.#text(6, 2);
        break;
      }
      case id.MULRK:
        this.#setCells(6, (at) => this.#numberCell(rkNumber(record.integer(at + 2)), record.word(at)));
        break;
      case id.MULBLANK:
        this.#setCells(2, () => null);
        break;
      case id.FORMULA:
      case id.FORMULA_BIFF3:
      case id.FORMULA_BIFF4:
        this.#readFormula();
        break;
      case id.STRING:
        if (this.#formula) this.#row(this.#formula.row)[this.#formula.column] = this.#text(0, 2);
        this.#formula = undefined;
        break;
      case id.NOTE:
        // A cell that has only a comment counts as an empty cell.
        if (this.#isBiff8 || record.word(0) !== CONTINUED_NOTE) this.#row(record.word(0))[record.word(2)] ??= null;
        break;
      default:
        return this.#readBiff2Cell();
    }
    return true;
  }

  /** Some programs still write the cell records of Excel 2, which have three bytes of formatting for the style. */
  #readBiff2Cell(): boolean {
    const record = this.#record;
    switch (record.id) {
      case id.INTEGER_BIFF2:
        this.#setCell(record.word(7));
        break;
      case id.NUMBER_BIFF2:
        this.#setCell(record.double(7));
        break;
      case id.BOOLERR_BIFF2:
        this.#setCell(record.byte(8) === 1 ? null : record.byte(7) === 1);
        break;
      case id.LABEL_BIFF2: {
        const cells = this.#row(record.word(0));
        const column = record.word(2);
        const texts = record.texts(7);
        cells[column] = texts.byteText(texts.unsigned(1), this.#decode);
        break;
      }
      default:
        return false;
    }
    return true;
  }

  #readFormula(): void {
    const record = this.#record;
    this.#formula = { row: record.word(0), column: record.word(2) };
    if (record.word(12) !== NOT_A_NUMBER) return this.#setCell(this.#numberCell(record.double(6), record.word(4)));

    const type = record.byte(6);
    if (type === resultType.BOOLEAN) this.#setCell(record.byte(8) === 1);
    else if (type === resultType.EMPTY_TEXT) this.#setCell('');
    else if (type !== resultType.TEXT) this.#setCell(null);
  }

  #row(index: number): Cell[] {
    return (this.#grid[index] ??= []);
  }

  #setCell(cell: Cell): void {
    this.#row(this.#record.word(0))[this.#record.word(2)] = cell;
  }

  /** Reads a record of adjacent cells: the row, the first column, an entry for each cell, and the last column. */
  #setCells(entryBytes: number, cellAt: (offset: number) => Cell): void {
    const record = this.#record;
    const cells = this.#row(record.word(0));
    const first = record.word(2);
    const count = record.word(record.end - record.start - 2) - first + 1;
    if (6 + count * entryBytes !== record.end - record.start) throw new Error('a run of cells has the wrong length');
    for (let i = 0; i < count; i++) cells[first + i] = cellAt(4 + i * entryBytes);
  }

  #numberCell(value: number, style: number): Cell {
    return this.#showsDate[style] ? this.#readDate(value, this.#is1904) : value;
  }

  #sharedString(index: number): string {
    if (!(index in this.#strings)) throw new Error(`it has no shared string ${index}`);
    return this.#strings[index];
  }

  /** Reads the text at an offset in the record. It starts with its length, which takes `lengthBytes`. */
  #text(offset: number, lengthBytes: number, decode = this.#decode): string {
    const texts = this.#record.texts(offset);
    const length = texts.unsigned(lengthBytes);
    return this.#isBiff8 ? texts.flaggedText(length, decode) : texts.byteText(length, decode);
  }
}

/** Whether a stream of records needs a password. */
export function isEncrypted(stream: Buffer): boolean {
  const record = new RecordCursor(stream);
  while (record.next() && record.id !== id.EOF) if (record.id === id.FILEPASS) return true;
  return false;
}

/** Reads all sheets of an .xls workbook into memory, because cells may come in any order. */
export const xlsReader = (stream: Buffer, readDate: DateReader): WorkbookReader =>
  new XlsParser(stream, readDate).parse();
