import { daysInMonth, epochDayOf } from './calendar.js';
import { fixedShape, type DateMask, type FixedShape } from './date-mask.js';
import { POWERS_OF_TEN } from './digits.js';
import { timestampOf } from './timestamp.js';
import type { Timestamp } from './value.js';
import { DAY, UNSTEADY, type Zone } from './zone.js';

/** Reads a value from bytes, or gives undefined to leave the text to the general parser. */
export type QuickParser<T> = (bytes: Uint8Array, start: number, end: number) => T | undefined;

/** For masks of fixed-width numbers: reads a valid date that is written exactly as the mask prints it. */
export function quickDateParser(mask: DateMask): QuickParser<Timestamp> | undefined {
  const shape = fixedShape(mask);
  const { zone } = mask;
  return (
    shape && ((bytes, start, end) => (end - start === shape.size ? readFixed(shape, zone, bytes, start) : undefined))
  );
}

function hasLiterals(literals: number[], bytes: Uint8Array, start: number): boolean {
  for (let i = 0; i < literals.length; i++) if (bytes[start + (literals[i] >> 8)] !== (literals[i] & 255)) return false;
  return true;
}

/** The milliseconds from midnight to the whole second, or -1. */
function timeOfDay({ hourAt, minuteAt, secondAt }: FixedShape, bytes: Uint8Array, start: number): number {
  const hour = hourAt < 0 ? 0 : pairAt(bytes, start + hourAt);
  const minute = minuteAt < 0 ? 0 : pairAt(bytes, start + minuteAt);
  const second = secondAt < 0 ? 0 : pairAt(bytes, start + secondAt);
  return hour > 23 || minute > 59 || second > 59 ? -1 : ((hour * 60 + minute) * 60 + second) * 1000;
}

function readFixed(shape: FixedShape, zone: Zone, bytes: Uint8Array, start: number): Timestamp | undefined {
  const { literals, yearAt, monthAt, dayAt, fractionAt } = shape;
  if (!hasLiterals(literals, bytes, start)) return undefined;
  const year = yearAt < 0 ? 1970 : pairAt(bytes, start + yearAt) * 100 + pairAt(bytes, start + yearAt + 2);
  const month = monthAt < 0 ? 1 : pairAt(bytes, start + monthAt);
  const day = dayAt < 0 ? 1 : pairAt(bytes, start + dayAt);
  const time = timeOfDay(shape, bytes, start);
  const nanos = fractionAt < 0 ? 0 : nanosAt(bytes, start + fractionAt, shape.fractionWidth);
  if (year < 1600 || year > 9999 || month < 1 || month > 12 || time < 0) return undefined;
  if (day < 1 || (day > 28 && day > daysInMonth(year, month)) || nanos < 0) return undefined;
  const epochDay = epochDayOf(year, month, day);
  const wall = epochDay * DAY + time;
  const offset = zone.steadyOffset(epochDay);
  const instant = offset === UNSTEADY ? zone.toInstant(wall) : wall - offset;
  if (offset === UNSTEADY && zone.toWall(instant) !== wall) return undefined;
  return nanos === 0 ? instant : timestampOf(instant + Math.floor(nanos / 1e6), nanos % 1e6);
}

/** Two digits as a number; anything else gives a number too large for any part of a date. */
function pairAt(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - 48;
  const ones = bytes[at + 1] - 48;
  return tens >>> 0 > 9 || ones >>> 0 > 9 ? 10_000 : tens * 10 + ones;
}

function nanosAt(bytes: Uint8Array, at: number, width: number): number {
  let value = 0;
  for (let i = at; i < at + width; i++) {
    if ((bytes[i] - 48) >>> 0 > 9) return -1;
    value = value * 10 + bytes[i] - 48;
  }
  return value * POWERS_OF_TEN[9 - width];
}
