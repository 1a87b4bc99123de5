import { readLocalFile } from '../../../io/local-files.js';
import type { Sink } from '../../../io/streams/sink.js';
import { UnsupportedError } from '../../../values/errors.js';
import { ByteWriter } from '../../../values/byte-writer.js';
import { serialOf, type CellPlace } from '../cells.js';
import {
  passwordHash,
  requireRoom,
  sheetIndex,
  templateIndex,
  type Finish,
  type Look,
  type SheetChoice,
  type SheetEditor,
  type Shift,
  type WrittenCell,
} from '../sheet-editor.js';
import { splitSheet } from './xls-sheet-rows.js';
import { beginning, id, record, recordBytes, type BiffRecord } from './xls-records.js';
import { DEFAULT_STYLE, XlsWorkbook } from './xls-workbook.js';

const LIMITS: [number, number] = [65_536, 256];
const [HIDDEN, NUM_ERROR, LONGEST_CELL] = [1, 0x124, 18];

const emptySheet = (): BiffRecord[] => [
  beginning('sheet'),
  record(id.DIMENSIONS),
  record(id.WINDOW2, 0xb6, 0, 0, 64, 0, 0, 0, 0, 0),
  record(id.EOF),
];

/** Column records with some widths set. */
function withWidths(columns: BiffRecord[], widths: Map<number, number>): BiffRecord[] {
  const single: Buffer[] = [];
  for (const { data } of columns)
    for (let i = data.readUInt16LE(); i <= Math.min(255, data.readUInt16LE(2)); i++) single[i] = data.subarray(4);
  for (const [i, width] of widths)
    single[i] = record(0, width * 256, single.at(i)?.subarray(2) ?? record(0, DEFAULT_STYLE, 0, 0).data).data;
  return single.flatMap((data, i) => record(id.COLINFO, i, i, data));
}

export class XlsEditor implements SheetEditor {
  readonly isReused: boolean;
  readonly rowCount: number;
  readonly #book: XlsWorkbook;
  readonly #index: number;
  readonly #sheet: ReturnType<typeof splitSheet>;
  readonly #written: (
    { column: number; count: number; start: number; end: number; height: number | undefined } | undefined
  )[] = [];
  /** The records of the written cells. */
  readonly #cells = new ByteWriter();

  constructor(base: string | undefined, { name, replaces, template, hidesTemplate, activates, password }: SheetChoice) {
    const { sheets } = (this.#book = new XlsWorkbook(base === undefined ? undefined : readLocalFile(base)));
    const found = sheetIndex(sheets, name);
    this.#index = found < 0 ? sheets.length : found;
    this.isReused = found >= 0 && !replaces;
    if (!this.isReused) {
      const model = template ? sheets[templateIndex(sheets, template)] : undefined;
      if (model && hidesTemplate) model.flags |= HIDDEN;
      sheets[this.#index] = {
        name,
        flags: 0,
        records: model?.records.map((each) => record(each.id, each.data)) ?? emptySheet(),
      };
    }
    if (activates || hidesTemplate || sheets.length === 1) this.#book.activate(this.#index);
    this.#sheet = splitSheet(sheets[this.#index].records);
    this.rowCount = this.#sheet.rows.findLastIndex((row) => row?.cells.length) + 1;
    if (password === undefined) return;
    this.#sheet.head = this.#sheet.head.filter((each) => each.id !== id.PROTECT && each.id !== id.PASSWORD);
    this.#sheet.head.splice(1, 0, record(id.PROTECT, 1), record(id.PASSWORD, passwordHash(password)));
  }

  styleAt({ sheet, row, column }: CellPlace): number | undefined {
    const { sheets } = this.#book;
    const { rows } = sheet ? splitSheet(sheets[templateIndex(sheets, sheet)].records) : this.#sheet;
    return rows[row]?.cells.at(column)?.[0].data.readUInt16LE(4);
  }

  columnStyle(column: number): number | undefined {
    const covers = ({ id: kind, data }: BiffRecord): boolean =>
      kind === id.COLINFO && data.readUInt16LE() <= column && column <= data.readUInt16LE(2);
    return this.#sheet.head.find(covers)?.data.readUInt16LE(6);
  }

  style(base: number | undefined, look: Look): number {
    return this.#book.style(base ?? DEFAULT_STYLE, look);
  }

  write(row: number, column: number, cells: WrittenCell[], styles: (number | undefined)[], height?: number): void {
    requireRoom(row, column + cells.length, LIMITS, '.xls');
    const out = this.#cells;
    out.reserve(cells.length * LONGEST_CELL);
    const { view, length: start } = out;
    for (let i = 0; i < cells.length; i++) {
      const at = out.length;
      out.length += 10;
      view.setUint16(at, this.#writeValue(cells[i]), true);
      view.setUint16(at + 2, out.length - at - 4, true);
      view.setUint16(at + 4, row, true);
      view.setUint16(at + 6, column + i, true);
      view.setUint16(at + 8, styles[i] ?? DEFAULT_STYLE, true);
    }
    this.#written[row] = { column, count: cells.length, start, end: out.length, height };
  }

  async save(file: Sink, { shift, widths, keepsStyles }: Finish): Promise<void> {
    if (shift) this.#shift(shift);
    const { head, rows, tail } = this.#sheet;
    const rowCount = Math.max(rows.length, this.#written.length);
    const [headings, cells]: [BiffRecord[], Buffer[]] = [[], []];
    let columnCount = 0;
    for (let index = 0; index < rowCount; index++) {
      const { heading, cells: old = [] } = rows[index] ?? {};
      const { column = 0, count = 0, start = 0, end = 0, height } = this.#written[index] ?? {};
      const bytes = this.#cells.bytes.subarray(start, end);
      const width = Math.max(old.length, column + count);
      columnCount = Math.max(columnCount, width);
      if (height) headings.push(record(id.ROW, index, 0, width, height, 0, 0, 0x140, DEFAULT_STYLE));
      else if (heading) headings.push(record(id.ROW, index, 0, width, heading.data.subarray(6)));
      for (let i = 0, at = 0; keepsStyles && i < count; i++, at += 4 + bytes.readUInt16LE(at + 2))
        old.at(column + i)?.[0].data.copy(bytes, at + 8, 4, 6);
      if (!old.length) cells.push(bytes);
      else cells.push(recordBytes(old.slice(0, column).flat()), bytes, recordBytes(old.slice(column + count).flat()));
    }
    const isColumn = (each: BiffRecord): boolean => each.id === id.COLINFO;
    const dimensions = record(id.DIMENSIONS, 0, 0, rowCount, rowCount >> 16, 0, columnCount, 0);
    const start = [
      ...head.filter((each) => !isColumn(each)),
      ...withWidths(head.filter(isColumn), widths),
      dimensions,
      ...headings,
    ];
    const sheets = this.#book.sheets.map(({ records }, i) => {
      const own = i === this.#index ? start : records;
      // Has Excel work formulas out anew, since their cells may have changed.
      if (records.some((each) => each.id === id.FORMULA) && own[1].id !== id.UNCALCED)
        own.splice(1, 0, record(id.UNCALCED, 0));
      return i === this.#index ? Buffer.concat([recordBytes(own), ...cells, recordBytes(tail)]) : recordBytes(own);
    });
    await file.write(this.#book.bytes(sheets));
  }

  refuseShift(from: number): void {
    if (from < this.rowCount && this.#book.sheets.some(({ records }) => records.some((each) => each.id === id.FORMULA)))
      throw new UnsupportedError('Pushing rows down in an .xls workbook that has formulas', 'Save it as .xlsx.');
  }

  /** Gives the kind of record. There is room for the value. */
  #writeValue(cell: WrittenCell): number {
    if (cell === null) return id.BLANK;
    const out = this.#cells;
    if (typeof cell === 'string') {
      out.length = out.bytes.writeUInt32LE(this.#book.stringIndex(cell), out.length);
      return id.LABELSST;
    }
    const value = typeof cell !== 'object' ? cell : 'wall' in cell ? serialOf(cell.wall, this.#book.is1904) : NaN;
    if (typeof value === 'number' && Number.isFinite(value)) {
      out.length = out.bytes.writeDoubleLE(value, out.length);
      return id.NUMBER;
    }
    out.length = out.bytes.writeUInt16LE(typeof value === 'boolean' ? Number(value) : NUM_ERROR, out.length);
    return id.BOOLERR;
  }

  #shift({ from, count }: Shift): void {
    const { rows, tail } = this.#sheet;
    if (from >= this.rowCount) return;
    this.refuseShift(from);
    requireRoom(this.rowCount + count - 1, 0, LIMITS, '.xls');
    const move = (data: Buffer, at: number): unknown =>
      data.readUInt16LE(at) >= from && data.writeUInt16LE(data.readUInt16LE(at) + count, at);
    rows.splice(from, this.rowCount).forEach((row, i) => {
      if (from + i < this.rowCount) rows[from + count + i] = row;
      row?.cells.forEach(([{ data }]) => move(data, 0));
    });
    for (const { id: kind, data } of tail)
      if (kind === id.MERGEDCELLS)
        for (let at = 2; at < data.length; at += 8) [at, at + 2].forEach((end) => move(data, end));
  }
}
