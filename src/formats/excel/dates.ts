// A workbook stores a date as a serial number: the days since 1900 or, if the workbook says so, since 1904.

import { DAY, SECOND } from '../../values/time-units.js';
import type { Cell, DateCell } from './cells.js';

/** The serial numbers of 1970-01-01. */
const EPOCH_1900 = 25_569;
const EPOCH_1904 = 24_107;
/** The 1900 system counts a 29 February 1900, which did not exist. The days before it are off by one. */
const FALSE_LEAP_DAY = 60;

export function dateCell(serial: number, is1904: boolean): DateCell {
  let epoch = is1904 ? EPOCH_1904 : EPOCH_1900;
  if (!is1904 && serial >= 1 && serial < FALSE_LEAP_DAY + 1) epoch--;
  return { wall: Math.round((serial - epoch) * DAY) };
}

/** Reads a serial number as POI does. A time alone is on 31 December 1899. A negative number stays a number. */
export function poiCell(serial: number, is1904: boolean): Cell {
  if (serial < 0) return serial;
  const { wall } = dateCell(serial, is1904);
  return { wall: serial < 1 && !is1904 ? wall + DAY : wall };
}

/** Reads a serial number as JXL does. It is rounded to the second, and a time without a date is on 30 December 1899. */
export function jxlCell(serial: number, is1904: boolean): Cell {
  return { wall: Math.round(dateCell(serial, is1904).wall / SECOND) * SECOND };
}

export function serialOf(wall: number, is1904: boolean): number {
  const serial = wall / DAY + (is1904 ? EPOCH_1904 : EPOCH_1900);
  return !is1904 && serial >= 2 && serial <= FALSE_LEAP_DAY + 1 - 1 / DAY ? serial - 1 : serial;
}

/** Literal text, colours, conditions, keywords and fractions of seconds do not tell whether a format shows a date. */
const IGNORED_IN_FORMAT = /"[^"]*"|[\\_*].|\[(?![hms]+])[^\]]*]|general|boolean|(?<=s]?)[.,]0+/gi;

/**
 * Whether a number format shows a date or a time. Built-in formats have an id and no code. Neither POI nor JXL knows
 * the built-in East Asian date formats, 27 to 36 and 50 to 58, so Kettle reads their cells as numbers.
 */
export function isDateFormat(id: number, code: string | undefined): boolean {
  if (code === undefined) return (id >= 14 && id <= 22) || (id >= 45 && id <= 47);

  const [firstSection] = code.replace(IGNORED_IN_FORMAT, '').split(';');
  // Some tools leave the quotes off a unit or a currency, as in `0.00 USD`.
  return /[ymdhs]/i.test(firstSection) && !/[#?0]|standard/i.test(firstSection);
}
