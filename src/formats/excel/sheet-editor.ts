import type { Sink } from '../../io/streams/sink.js';
import type { Cell, CellPlace } from './cells.js';

export type WrittenCell = Cell | { formula: string };

/** What to change in a style. Colours are places in Excel's palette. Only .xls takes more than the format. */
export interface Look {
  format?: string;
  font?: { name: string; points: number; color?: number; isBold?: boolean; isItalic?: boolean; underline?: number };
  fill?: number;
  alignment?: number;
  rotation?: number;
}

export interface SheetChoice {
  name: string;
  /** Empties a sheet that has the name already. */
  replaces?: boolean;
  /** The sheet that a new one starts as a copy of: by name, or true for the first. */
  template?: string | true;
  hidesTemplate?: boolean;
  activates?: boolean;
  /** Protects the sheet, even if it is empty. */
  password?: string;
}

export interface Finish {
  /** Moves the sheet's earlier rows from `from` on down by `count`. */
  shift?: Shift;
  /** Column widths in characters, by column. */
  widths: Map<number, number>;
  /** Cells that were there keep their styles. */
  keepsStyles: boolean;
  /** Drops the values that formulas had, so that no reader takes them for current ones. */
  recalculates?: boolean;
}

export interface Shift {
  from: number;
  count: number;
}

/** Writes a run of rows into one sheet of a workbook, and leaves the rest of the workbook as it is. */
export interface SheetEditor {
  /** Whether the sheet was in the workbook, and is kept. */
  readonly isReused: boolean;
  /** The row after the last one that the sheet had. */
  readonly rowCount: number;
  styleAt(place: CellPlace): Promise<number | undefined> | number | undefined;
  /** The style that the sheet gives a whole column. */
  columnStyle?(column: number): number | undefined;
  /** Adds a style that differs from `base` by a look. */
  style(base: number | undefined, look: Look): number;
  /** Rows must come in order. `height` is in twentieths of a point. */
  write(row: number, column: number, cells: WrittenCell[], styles: (number | undefined)[], height?: number): void;
  /** Throws if the rows from this one on cannot be moved down. */
  refuseShift?(from: number): void;
  save(file: Sink, finish: Finish): Promise<void>;
  close?(): void;
}

export const sheetIndex = (sheets: { name: string }[], name: string): number =>
  sheets.findIndex((sheet) => sheet.name.toLowerCase() === name.toLowerCase());

export function templateIndex(sheets: { name: string }[], template: string | true): number {
  const index = template === true ? 0 : sheetIndex(sheets, template);
  if (index < 0) throw new Error(`The workbook has no template sheet "${String(template)}".`);
  return index;
}

export function requireRoom(row: number, columns: number, [maxRows, maxColumns]: [number, number], kind: string): void {
  if (row < 0 || row >= maxRows)
    throw new Error(`Row ${row + 1} is outside an ${kind} sheet, which has ${maxRows} rows.`);
  if (columns > maxColumns) throw new Error(`An ${kind} sheet has only ${maxColumns} columns.`);
}

/** The 16 bits that Excel keeps of a sheet's password. */
export function passwordHash(password: string): number {
  if (!password) return 0;
  const rotated = (hash: number): number => ((hash >> 14) & 1) | ((hash << 1) & 0x7fff);
  return (
    rotated(password.split('').reduceRight((hash, character) => rotated(hash) ^ character.charCodeAt(0), 0)) ^
    password.length ^
    0xce4b
  );
}
