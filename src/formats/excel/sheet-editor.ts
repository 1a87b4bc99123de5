import type { Sink } from '../../io/streams/sink.js';
import { sameName } from '../../values/names.js';
import type { Cell, CellPosition } from './cells.js';

export type WrittenCell = Cell | { formula: string };

/** What to change in a style. Colours are indexes into Excel's palette. An .xlsx file uses only the format. */
export interface StyleChanges {
  format?: string;
  font?: { name: string; points: number; color?: number; isBold?: boolean; isItalic?: boolean; underline?: number };
  fill?: number;
  alignment?: number;
  rotation?: number;
}

export interface SheetChoice {
  name: string;
  /** Whether to empty the sheet if it already exists. */
  replaces?: boolean;
  /** The name of the sheet to copy for a new sheet, or true to copy the first sheet. */
  template?: string | true;
  hidesTemplate?: boolean;
  /** Whether the workbook opens at this sheet. */
  activates?: boolean;
  /** Protects the sheet. The password may be empty. */
  password?: string;
}

export interface SaveOptions {
  shift?: RowShift;
  /** Column widths in characters, by column. */
  widths: Map<number, number>;
  /** Whether overwritten cells keep their styles. */
  keepsStyles: boolean;
  /** Drops the saved results of formulas, so that no reader mistakes them for current ones. */
  recalculates?: boolean;
}

/** Moves the sheet's existing rows down by `count`, starting with the row `from`. */
export interface RowShift {
  from: number;
  count: number;
}

/** Writes a run of rows into one sheet of a workbook, and leaves the rest of the workbook as it is. */
export interface SheetEditor {
  /** Whether the sheet was in the workbook, and is kept. */
  readonly isReused: boolean;
  /** The index after the last row that had cells when the sheet was opened. */
  readonly rowCount: number;
  styleAt(position: CellPosition): Promise<number | undefined> | number | undefined;
  /** The style that the sheet gives a whole column. */
  columnStyle?(column: number): number | undefined;
  /** Adds a copy of the style `base` with some changes, and returns its index. */
  style(base: number | undefined, changes: StyleChanges): number;
  /** Rows must come in order. `height` is in twentieths of a point. */
  write(row: number, column: number, cells: WrittenCell[], styles: (number | undefined)[], height?: number): void;
  /** Throws if this row and those below it cannot be moved down. */
  refuseShift?(from: number): void;
  save(file: Sink, options: SaveOptions): Promise<void>;
  close?(): void;
}

export interface SheetLimits {
  extension: string;
  maxRows: number;
  maxColumns: number;
}

export const sheetIndex = (sheets: { name: string }[], name: string): number =>
  sheets.findIndex((sheet) => sameName(sheet.name, name));

export function templateIndex(sheets: { name: string }[], template: string | true): number {
  const index = template === true ? 0 : sheetIndex(sheets, template);
  if (index < 0) throw new Error(`The workbook has no template sheet "${String(template)}".`);
  return index;
}

export function requireRoom(row: number, columnCount: number, { extension, maxRows, maxColumns }: SheetLimits): void {
  if (row < 0 || row >= maxRows)
    throw new Error(`Row ${row + 1} is outside an ${extension} sheet, which has ${maxRows} rows.`);
  if (columnCount > maxColumns) throw new Error(`An ${extension} sheet has only ${maxColumns} columns.`);
}
