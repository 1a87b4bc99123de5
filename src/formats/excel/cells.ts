import { DAY, SECOND } from '../../values/time-units.js';

/** A date cell: the time on the wall, in milliseconds as if it were UTC. */
export interface DateCell {
  wall: number;
}

/** An error such as #DIV/0! is null, as an empty cell is. */
export type Cell = string | number | boolean | DateCell | null;

export interface SheetRow {
  /** From 0. */
  index: number;
  /** A bigint is a whole number that a double would change. */
  cells: (Cell | bigint | undefined)[];
}

export interface WorkbookReader {
  sheetNames: string[];
  /** The rows that a sheet has, in order, some at a time. */
  rows(sheetName: string): AsyncIterable<SheetRow[]> | Iterable<SheetRow[]>;
}

export const MAX_CELL_TEXT = 32_767;

/** Excel has 1,048,576 rows, and LibreOffice can have this many. */
const [MAX_ROWS, MAX_COLUMNS] = [1 << 24, 1 << 14];

export function checkPlace(row: number, column: number): void {
  if (!(row < MAX_ROWS)) throw new Error('It is damaged: a row is past the last row of a sheet.');
  if (!(column < MAX_COLUMNS)) throw new Error('It is damaged: a cell is past the last column of a sheet.');
}

/** The serial numbers of 1970-01-01. Day 60 of the 1900 system is a 29 February that never was. */
const [EPOCH_1900, EPOCH_1904, FALSE_LEAP_DAY] = [25_569, 24_107, 60];

export function dateCell(serial: number, is1904: boolean): DateCell {
  const days =
    serial - (is1904 ? EPOCH_1904 : serial >= 1 && serial < FALSE_LEAP_DAY + 1 ? EPOCH_1900 - 1 : EPOCH_1900);
  return { wall: Math.round(days * DAY) };
}

/** A number with a date format, as POI reads it: a time without a date is on 31 December 1899, and a negative one is no date. */
export function poiCell(serial: number, is1904: boolean): Cell {
  if (serial < 0) return serial;
  const { wall } = dateCell(serial, is1904);
  return { wall: serial < 1 && !is1904 ? wall + DAY : wall };
}

/** A number with a date format, as JXL reads it: rounded to the second, with a time alone on 30 December 1899. */
export function jxlCell(serial: number, is1904: boolean): Cell {
  return { wall: Math.round(dateCell(serial, is1904).wall / SECOND) * SECOND };
}

export function serialOf(wall: number, is1904: boolean): number {
  const serial = wall / DAY + (is1904 ? EPOCH_1904 : EPOCH_1900);
  return !is1904 && serial >= 2 && serial <= FALSE_LEAP_DAY + 1 - 1 / DAY ? serial - 1 : serial;
}

/** Whether a number format shows a date or a time. Built-in formats have an id and no code. */
export function isDateFormat(id: number, code: string | undefined): boolean {
  if (code !== undefined) {
    const shown = code
      .replace(/"[^"]*"|[\\_*].|\[(?![hms]+])[^\]]*]|general|boolean|(?<=s]?)[.,]0+/gi, '')
      .split(';')[0];
    // Some tools leave the quotes off a unit or a currency, as in `0.00 USD`.
    return /[ymdhs]/i.test(shown) && !/[#?0]|standard/i.test(shown);
  }
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
}

/** The column, from 0, of a reference such as `AB12`. */
export function columnOf(reference: string): number {
  let column = 0;
  for (let i = Number(reference.startsWith('$')), code; (code = reference.charCodeAt(i) & ~32) >= 65; i++)
    column = column * 26 + code - 64;
  return column - 1;
}

export const columnName = (column: number): string =>
  (column >= 26 ? columnName(Math.floor(column / 26) - 1) : '') + String.fromCharCode(65 + (column % 26));

export interface CellPlace {
  sheet?: string;
  row: number;
  column: number;
}

/** Reads a reference such as `B2` or `'My sheet'!$B$2`. */
export function placeOf(reference: string): CellPlace {
  const match = /^(?:'?(.+?)'?!)?\$?([A-Z]{1,3})\$?([1-9]\d*)$/i.exec(reference.trim());
  if (!match) throw new Error(`"${reference}" is not a reference to a cell, such as B2.`);
  return { sheet: match[1], column: columnOf(match[2]), row: Number(match[3]) - 1 };
}
