/** A date cell holds a wall-clock time, as milliseconds since 1970 with no zone applied. */
export interface DateCell {
  wall: number;
}

/** An error such as #DIV/0! is null, as an empty cell is. */
export type Cell = string | number | boolean | DateCell | null;

export interface SheetRow {
  /** The first row has the index 0. */
  index: number;
  /** A bigint is a whole number that a double would change. */
  cells: (Cell | bigint | undefined)[];
}

export interface WorkbookReader {
  sheetNames: string[];
  /** Gives the rows of a sheet in order, in batches. Rows without cells are left out. */
  rows(sheetName: string): AsyncIterable<SheetRow[]> | Iterable<SheetRow[]>;
}

export const MAX_CELL_TEXT = 32_767;

/** Excel has 1,048,576 rows, but LibreOffice can have this many. */
const MAX_ROWS = 1 << 24;
const MAX_COLUMNS = 1 << 14;

/** Throws if a file places a cell outside any sheet. The comparisons are negated so that they also refuse NaN. */
export function checkPosition(row: number, column: number): void {
  if (!(row < MAX_ROWS)) throw new Error('It is damaged: a row is past the last row of a sheet.');
  if (!(column < MAX_COLUMNS)) throw new Error('It is damaged: a cell is past the last column of a sheet.');
}

const LETTER_A = 65;
const LOWER_CASE_BIT = 32;

/** The column index of a reference such as `AB12`. Column A has the index 0. */
export function columnOf(reference: string): number {
  let column = 0;
  for (let i = reference.startsWith('$') ? 1 : 0; ; i++) {
    const code = reference.charCodeAt(i) & ~LOWER_CASE_BIT;
    if (code < LETTER_A) return column - 1;
    column = column * 26 + code - LETTER_A + 1;
  }
}

export const columnName = (column: number): string =>
  (column >= 26 ? columnName(Math.floor(column / 26) - 1) : '') + String.fromCharCode(LETTER_A + (column % 26));

export interface CellPosition {
  sheet?: string;
  row: number;
  column: number;
}

/** Parses a reference such as `B2` or `'My sheet'!$B$2`. */
export function parseCellReference(reference: string): CellPosition {
  const match = /^(?:'?(.+?)'?!)?\$?([A-Z]{1,3})\$?([1-9]\d*)$/i.exec(reference.trim());
  if (!match) throw new Error(`"${reference}" is not a reference to a cell, such as B2.`);
  return { sheet: match[1], column: columnOf(match[2]), row: Number(match[3]) - 1 };
}
