import { id, record, type BiffRecord } from './xls-records.js';

/** A cell's record starts with its row, its column and its style. A formula's has others after it. */
export interface XlsRow {
  heading?: BiffRecord;
  cells: BiffRecord[][];
}

const CELLS = [id.BLANK, id.NUMBER, id.RK, id.LABEL, id.LABELSST, id.BOOLERR, id.FORMULA, id.RSTRING];
const AFTER_CELLS = [id.DRAWING, id.OBJ, id.NOTE, id.WINDOW2, id.EOF];
const FOLLOWERS = [id.STRING, id.SHRFMLA, id.ARRAY, id.TABLE, id.CONTINUE];

function singleCells({ id: kind, data }: BiffRecord): BiffRecord[] {
  const [single, size] = kind === id.MULRK ? [id.RK, 6] : [id.BLANK, 2];
  return Array.from({ length: (data.length - 6) / size }, (_, i) =>
    record(single, data.readUInt16LE(), data.readUInt16LE(2) + i, data.subarray(4 + i * size, 4 + (i + 1) * size)),
  );
}

/** A sheet's rows, by number, and the records that belong before and after them. Some writers mix the first in with the cells. */
export function splitSheet(records: BiffRecord[]): {
  head: BiffRecord[];
  rows: (XlsRow | undefined)[];
  tail: BiffRecord[];
} {
  const end = records.findIndex((each) => AFTER_CELLS.includes(each.id));
  const head: BiffRecord[] = [];
  const rows: (XlsRow | undefined)[] = [];
  const rowOf = ({ data }: BiffRecord): XlsRow => (rows[data.readUInt16LE()] ??= { cells: [] });
  let last = head;
  for (const each of records.slice(0, end)) {
    if (each.id === id.ROW) rowOf(each).heading = each;
    else if (FOLLOWERS.includes(each.id)) last.push(each);
    else if (CELLS.includes(each.id)) rowOf(each).cells[each.data.readUInt16LE(2)] = last = [each];
    else if (each.id === id.MULRK || each.id === id.MULBLANK)
      for (const cell of singleCells(each)) rowOf(cell).cells[cell.data.readUInt16LE(2)] = [cell];
    else if (each.id !== id.DIMENSIONS) (last = head).push(each);
  }
  return { head, rows, tail: records.slice(end) };
}
