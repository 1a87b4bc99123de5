import { readLocalFile } from '../../../io/local-files.js';
import type { Sink } from '../../../io/streams/sink.js';
import { UnsupportedError } from '../../../values/errors.js';
import type { CellPosition } from '../cells.js';
import { serialOf } from '../dates.js';
import { passwordHash } from '../password-hash.js';
import {
  requireRoom,
  sheetIndex,
  templateIndex,
  type SaveOptions,
  type StyleChanges,
  type SheetChoice,
  type SheetEditor,
  type RowShift,
  type WrittenCell,
} from '../sheet-editor.js';
import { joinedBytes, lazyBytesOf, Spool, type LazyBytes } from './spool.js';
import { preserveFormulas, withArrayFormulas } from './xls-formulas.js';
import {
  bofRecord,
  id,
  packed,
  record,
  RECORD_HEADER_BYTES,
  recordBytes,
  substream,
  type BiffRecord,
} from './xls-records.js';
import { splitSheet, type SplitSheet } from './xls-sheet-rows.js';
import { DEFAULT_STYLE, XlsWorkbook } from './xls-workbook.js';

const LIMITS = { extension: '.xls', maxRows: 65_536, maxColumns: 256 };
const HIDDEN_SHEET = 1;
/** The value of a BOOLERR record for #NUM!. */
const NUM_ERROR = 0x124;
/** A cell's record has a header, a row, a column and a style before its value. */
const CELL_VALUE_OFFSET = 10;
const MAX_CELL_BYTES = CELL_VALUE_OFFSET + 8;
/** The flags of a ROW record whose height has been set. */
const CUSTOM_HEIGHT = 0x140;

const emptySheet = (): BiffRecord[] => [
  bofRecord(substream.SHEET),
  record(id.DIMENSIONS),
  record(id.WINDOW2, 0xb6, 0, 0, 64, 0, 0, 0, 0, 0),
  record(id.EOF),
];

const hasFormulas = (records: BiffRecord[]): boolean => records.some((each) => each.id === id.FORMULA);

/** Splits COLINFO records, which may cover several columns each, into one for each column, and sets some widths. */
function withWidths(columns: BiffRecord[], widths: Map<number, number>): BiffRecord[] {
  /** Each column's width, style and flags. */
  const properties: Buffer[] = [];
  for (const { data } of columns) {
    const last = Math.min(LIMITS.maxColumns - 1, data.readUInt16LE(2));
    for (let i = data.readUInt16LE(); i <= last; i++) properties[i] = data.subarray(4);
  }
  for (const [i, width] of widths)
    properties[i] = packed(width * 256, properties.at(i)?.subarray(2) ?? packed(DEFAULT_STYLE, 0, 0));
  return properties.flatMap((data, i) => record(id.COLINFO, i, i, data));
}

/** Gives the written cells in `bytes`, which start at a column, the styles of the old cells that they replace. */
function copyStyles(oldCells: BiffRecord[][], firstColumn: number, bytes: Buffer): void {
  let at = 0;
  for (let column = firstColumn; at < bytes.length; column++) {
    oldCells.at(column)?.[0].data.copy(bytes, at + 8, 4, 6);
    at += RECORD_HEADER_BYTES + bytes.readUInt16LE(at + 2);
  }
}

interface WrittenRow {
  column: number;
  count: number;
  /** Where the row's records are in the editor's `#writtenCells`. */
  start: number;
  end: number;
  height: number | undefined;
}

/** Keeps the written rows aside, and merges them with the sheet's old rows when it is saved. */
export class XlsEditor implements SheetEditor {
  readonly isReused: boolean;
  readonly rowCount: number;
  readonly #book: XlsWorkbook;
  readonly #sheetIndex: number;
  readonly #sheet: SplitSheet;
  readonly #writtenRows: (WrittenRow | undefined)[] = [];
  readonly #writtenCells = new Spool();

  /** `base` is the path of the workbook to start from. */
  constructor(base: string | undefined, { name, replaces, template, hidesTemplate, activates, password }: SheetChoice) {
    this.#book = new XlsWorkbook(base === undefined ? undefined : readLocalFile(base));
    const { sheets } = this.#book;
    const found = sheetIndex(sheets, name);
    this.#sheetIndex = found < 0 ? sheets.length : found;
    this.isReused = found >= 0 && !replaces;

    if (!this.isReused) {
      const templateSheet = template ? sheets[templateIndex(sheets, template)] : undefined;
      if (templateSheet && hidesTemplate) templateSheet.flags |= HIDDEN_SHEET;
      const records = templateSheet?.records.map((each) => record(each.id, each.data)) ?? emptySheet();
      sheets[this.#sheetIndex] = { name, flags: 0, records };
    }
    if (activates || hidesTemplate || sheets.length === 1) this.#book.activate(this.#sheetIndex);

    this.#sheet = splitSheet(sheets[this.#sheetIndex].records);
    this.rowCount = this.#sheet.rows.findLastIndex((row) => row?.cells.length) + 1;
    this.#book.strings.remembersAll = sheets[this.#sheetIndex].records.some((each) => each.id === id.ARRAY);
    if (password !== undefined) this.#protect(password);
  }

  styleAt({ sheet, row, column }: CellPosition): number | undefined {
    const { sheets } = this.#book;
    const { rows } = sheet ? splitSheet(sheets[templateIndex(sheets, sheet)].records) : this.#sheet;
    return rows[row]?.cells.at(column)?.[0].data.readUInt16LE(4);
  }

  columnStyle(column: number): number | undefined {
    const coversColumn = ({ id: recordId, data }: BiffRecord): boolean =>
      recordId === id.COLINFO && data.readUInt16LE() <= column && column <= data.readUInt16LE(2);
    return this.#sheet.head.find(coversColumn)?.data.readUInt16LE(6);
  }

  style(base: number | undefined, changes: StyleChanges): number {
    return this.#book.style(base ?? DEFAULT_STYLE, changes);
  }

  write(row: number, column: number, cells: WrittenCell[], styles: (number | undefined)[], height?: number): void {
    requireRoom(row, column + cells.length, LIMITS);
    const start = this.#writtenCells.length;
    const out = this.#writtenCells.latest;
    out.reserve(cells.length * MAX_CELL_BYTES);
    const { view } = out;
    for (let i = 0; i < cells.length; i++) {
      const at = out.length;
      out.length += CELL_VALUE_OFFSET;
      view.setUint16(at, this.#writeValue(cells[i]), true);
      view.setUint16(at + 2, out.length - at - 4, true);
      view.setUint16(at + 4, row, true);
      view.setUint16(at + 6, column + i, true);
      view.setUint16(at + 8, styles[i] ?? DEFAULT_STYLE, true);
    }
    this.#writtenRows[row] = { column, count: cells.length, start, end: this.#writtenCells.length, height };
    this.#writtenCells.makeRoom();
  }

  async save(file: Sink, { shift, widths, keepsStyles }: SaveOptions): Promise<void> {
    if (shift) this.#shift(shift);
    const { head, tail } = this.#sheet;
    const { dimensions, rowRecords, cellBytes } = this.#mergeRows(keepsStyles);
    const isColumn = (each: BiffRecord): boolean => each.id === id.COLINFO;
    const beforeCells = [
      ...head.filter((each) => !isColumn(each)),
      ...withWidths(head.filter(isColumn), widths),
      dimensions,
      ...rowRecords,
    ];

    const sheetBytes = this.#book.sheets.map(({ records }, i) => {
      const isEdited = i === this.#sheetIndex;
      const leading = isEdited ? beforeCells : records;
      // UNCALCED makes Excel calculate the formulas again, because the cells that they use may have changed.
      if (hasFormulas(records) && leading[1].id !== id.UNCALCED) leading.splice(1, 0, record(id.UNCALCED, 0));
      const bytes = lazyBytesOf(recordBytes(leading));
      return isEdited ? joinedBytes([bytes, ...cellBytes, lazyBytesOf(recordBytes(tail))]) : bytes;
    });
    for (const chunk of this.#book.chunks(sheetBytes)) await file.write(chunk);
  }

  close(): void {
    this.#writtenCells.close();
    this.#book.strings.close();
  }

  refuseShift(from: number): void {
    if (from < this.rowCount && this.#book.sheets.some(({ records }) => hasFormulas(records)))
      throw new UnsupportedError('Pushing rows down in an .xls workbook that has formulas', 'Save it as .xlsx.');
  }

  #protect(password: string): void {
    this.#sheet.head = this.#sheet.head.filter((each) => each.id !== id.PROTECT && each.id !== id.PASSWORD);
    this.#sheet.head.splice(1, 0, record(id.PROTECT, 1), record(id.PASSWORD, passwordHash(password)));
  }

  /** Writes a cell's value, for which the caller has reserved room, and returns the id of its record. */
  #writeValue(cell: WrittenCell): number {
    if (cell === null) return id.BLANK;
    const out = this.#writtenCells.latest;
    if (typeof cell === 'string') {
      out.length = out.bytes.writeUInt32LE(this.#book.stringIndex(cell), out.length);
      return id.LABELSST;
    }

    let value = cell;
    if (typeof value === 'object') value = 'wall' in value ? serialOf(value.wall, this.#book.is1904) : NaN;
    if (typeof value === 'number' && Number.isFinite(value)) {
      out.length = out.bytes.writeDoubleLE(value, out.length);
      return id.NUMBER;
    }
    out.length = out.bytes.writeUInt16LE(typeof value === 'boolean' ? Number(value) : NUM_ERROR, out.length);
    return id.BOOLERR;
  }

  /** Lays the written cells over the old ones. */
  #mergeRows(keepsStyles: boolean): { dimensions: BiffRecord; rowRecords: BiffRecord[]; cellBytes: LazyBytes[] } {
    const { rows } = this.#sheet;
    const rowCount = Math.max(rows.length, this.#writtenRows.length);
    const rowRecords: BiffRecord[] = [];
    const cellBytes: LazyBytes[] = [];
    /** The written cells before this offset are in `cellBytes`. The rows that replace nothing are added together. */
    let merged = 0;
    let passed = 0;
    let columnCount = 0;

    const arrayCells = preserveFormulas(rows, (row, column) => {
      const written = this.#writtenRows[row];
      return written !== undefined && column >= written.column && column < written.column + written.count;
    });
    const stringAt = arrayCells.size ? this.#book.addedStrings() : undefined;

    for (let index = 0; index < rowCount; index++) {
      const { properties, cells: oldCells = [] } = rows[index] ?? {};
      const { column = 0, count = 0, start = 0, end = 0, height } = this.#writtenRows[index] ?? {};
      const width = Math.max(oldCells.length, column + count);
      columnCount = Math.max(columnCount, width);
      if (height) rowRecords.push(record(id.ROW, index, 0, width, height, 0, 0, CUSTOM_HEIGHT, DEFAULT_STYLE));
      else if (properties) rowRecords.push(record(id.ROW, index, 0, width, properties.data.subarray(6)));

      if (!oldCells.length) {
        passed = end || passed;
        continue;
      }
      const written = Buffer.concat([...this.#writtenCells.range(start, end).chunks()]);
      if (keepsStyles) copyStyles(oldCells, column, written);
      const before = recordBytes(oldCells.slice(0, column).flat());
      const own = stringAt ? withArrayFormulas(written, oldCells, arrayCells, stringAt) : written;
      const after = recordBytes(oldCells.slice(column + count).flat());
      cellBytes.push(this.#writtenCells.range(merged, passed), lazyBytesOf(Buffer.concat([before, own, after])));
      merged = passed = end || passed;
    }
    cellBytes.push(this.#writtenCells.range(merged, passed));

    const dimensions = record(id.DIMENSIONS, 0, 0, rowCount, rowCount >> 16, 0, columnCount, 0);
    return { dimensions, rowRecords, cellBytes };
  }

  #shift({ from, count }: RowShift): void {
    const { rows, tail } = this.#sheet;
    if (from >= this.rowCount) return;
    this.refuseShift(from);
    requireRoom(this.rowCount + count - 1, 0, LIMITS);

    function shiftRowNumber(data: Buffer, at: number): void {
      const row = data.readUInt16LE(at);
      if (row >= from) data.writeUInt16LE(row + count, at);
    }
    rows.splice(from, this.rowCount).forEach((row, i) => {
      if (from + i < this.rowCount) rows[from + count + i] = row;
      row?.cells.forEach(([{ data }]) => shiftRowNumber(data, 0));
    });

    // Each range of merged cells takes 8 bytes, and starts with its first and its last row.
    for (const { data } of tail.filter((each) => each.id === id.MERGEDCELLS))
      for (let at = 2; at < data.length; at += 8) {
        shiftRowNumber(data, at);
        shiftRowNumber(data, at + 2);
      }
  }
}
