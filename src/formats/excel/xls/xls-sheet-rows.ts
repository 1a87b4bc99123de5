import { id, record, type BiffRecord } from './xls-records.js';

interface XlsRow {
  /** The ROW record, which holds the row's height and style. */
  properties?: BiffRecord;
  /** The records of each cell, by column. The first starts with the row, column and style. A formula may have more. */
  cells: BiffRecord[][];
}

export interface SplitSheet {
  /** The records that belong before the cells. */
  head: BiffRecord[];
  rows: (XlsRow | undefined)[];
  /** The records that belong after the cells. */
  tail: BiffRecord[];
}

const CELL_RECORDS = [id.BLANK, id.NUMBER, id.RK, id.LABEL, id.LABELSST, id.BOOLERR, id.FORMULA, id.RSTRING];
/** The first of these records starts the tail. */
const TAIL_RECORDS = [id.DRAWING, id.OBJ, id.NOTE, id.WINDOW2, id.EOF];
/** These records belong to the record before them. */
const DEPENDENT_RECORDS = [id.STRING, id.SHRFMLA, id.ARRAY, id.TABLE, id.CONTINUE];

/** Splits a MULRK or MULBLANK record into one record for each of its cells. */
function singleCells({ id: recordId, data }: BiffRecord): BiffRecord[] {
  const cellId = recordId === id.MULRK ? id.RK : id.BLANK;
  const size = recordId === id.MULRK ? 6 : 2;
  return Array.from({ length: (data.length - 6) / size }, (_, i) =>
    record(cellId, data.readUInt16LE(), data.readUInt16LE(2) + i, data.subarray(4 + i * size, 4 + (i + 1) * size)),
  );
}

/** Sorts a sheet's records into its head, rows and tail. Some writers put records of the head among the cells. */
export function splitSheet(records: BiffRecord[]): SplitSheet {
  const tailStart = records.findIndex((each) => TAIL_RECORDS.includes(each.id));
  const head: BiffRecord[] = [];
  const rows: SplitSheet['rows'] = [];
  const rowOf = ({ data }: BiffRecord): XlsRow => (rows[data.readUInt16LE()] ??= { cells: [] });

  /** The list that got the previous record, and so gets the records that depend on it. */
  let previous = head;
  for (const each of records.slice(0, tailStart)) {
    if (each.id === id.ROW) {
      rowOf(each).properties = each;
    } else if (DEPENDENT_RECORDS.includes(each.id)) {
      previous.push(each);
    } else if (CELL_RECORDS.includes(each.id)) {
      previous = [each];
      rowOf(each).cells[each.data.readUInt16LE(2)] = previous;
    } else if (each.id === id.MULRK || each.id === id.MULBLANK) {
      for (const cell of singleCells(each)) rowOf(cell).cells[cell.data.readUInt16LE(2)] = [cell];
    } else if (each.id !== id.DIMENSIONS) {
      previous = head;
      head.push(each);
    }
  }
  return { head, rows, tail: records.slice(tailStart) };
}
