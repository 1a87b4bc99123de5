// What the two binary formats, .xls and .xlsb, have in common.

import type { Cell, SheetRow, WorkbookReader } from './cells.js';
import { isDateFormat } from './dates.js';

/** The cells of a sheet, by row and then by column. Both arrays have holes. */
export type CellGrid = (Cell[] | undefined)[];

/** Serves sheets that have been read into memory. */
export function gridReader(sheetNames: string[], grids: Map<string, CellGrid>): WorkbookReader {
  const missing = sheetNames.find((name) => !grids.has(name));
  if (missing !== undefined) throw new Error(`the sheet "${missing}" is missing`);

  function rowsOf(grid: CellGrid = []): SheetRow[] {
    return grid.flatMap((cells, index) => (cells ? { index, cells } : []));
  }
  return { sheetNames, rows: (name) => [rowsOf(grids.get(name))] };
}

/** Tells for each cell style whether it shows a date. `codes` holds the formats that the workbook defines, by id. */
export function dateStylesOf(formatIds: number[], codes: Map<number, string>): boolean[] {
  return formatIds.map((id) => isDateFormat(id, codes.get(id)));
}

const RK_IN_HUNDREDTHS = 1;
const RK_IS_INTEGER = 2;
const doubleBytes = new DataView(new ArrayBuffer(8));

/** Decodes an RK number: two flags and 30 bits, which are an integer or the upper bits of a double. */
export function rkNumber(bits: number): number {
  let value = bits >> 2;
  if (!(bits & RK_IS_INTEGER)) {
    doubleBytes.setInt32(0, bits & ~3);
    value = doubleBytes.getFloat64(0);
  }
  return bits & RK_IN_HUNDREDTHS ? value / 100 : value;
}
