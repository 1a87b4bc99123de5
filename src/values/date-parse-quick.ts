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

const DAY_SLOTS = 4096;
/** A slot holds the day's text in three words, and then its midnight in minutes. */
const SLOT_WORDS = 4;
const MINUTE = 60_000;

/** The number that two bytes make, if they are digits. */
const roughPair = (bytes: number): number => 10 * ((bytes >> 8) & 15) + (bytes & 15);

/** Reads dates as `quickDateParser` does, and remembers the days by their text. A column has few of them. */
export class QuickDates {
  readonly size: number;
  /** Only the pages that are written use memory. */
  readonly #days = new Int32Array(SLOT_WORDS * DAY_SLOTS);
  /** The characters of the template after the day. */
  readonly #timeLiterals: number[];

  private constructor(
    private readonly shape: FixedShape,
    private readonly zone: Zone,
    /** The length of the text of the day, which comes first. */
    private readonly dayLength: number,
  ) {
    this.size = shape.size;
    this.#timeLiterals = shape.literals.filter((literal) => literal >> 8 >= dayLength);
  }

  /** It gives undefined unless the mask has a whole day in 8 to 12 characters, and then only the time. */
  static of(mask: DateMask): QuickDates | undefined {
    const shape = fixedShape(mask);
    if (!shape || Math.min(shape.yearAt, shape.monthAt, shape.dayAt) < 0) return undefined;
    const dayLength = Math.max(shape.yearAt + 4, shape.monthAt + 2, shape.dayAt + 2);
    const timeStarts = [shape.hourAt, shape.minuteAt, shape.secondAt, shape.fractionAt];
    const isDayFirst = dayLength <= 12 && timeStarts.every((at) => at < 0 || at >= dayLength);
    return isDayFirst ? new QuickDates(shape, mask.zone, dayLength) : undefined;
  }

  /** The date that starts at a place, or NaN to leave it to another parser. `view` is of the same bytes. */
  millisAt(bytes: Uint8Array, view: DataView, start: number): number {
    const days = this.#days;
    const first = view.getInt32(start, true);
    const second = view.getInt32(start + 4, true);
    const third = view.getInt32(start + this.dayLength - 4, true);
    const { yearAt, monthAt, dayAt } = this.shape;
    // No two days of ten years share a slot.
    const months = 12 * (bytes[start + yearAt + 3] & 15) + roughPair(view.getUint16(start + monthAt));
    const slot = SLOT_WORDS * ((31 * months + roughPair(view.getUint16(start + dayAt))) & (DAY_SLOTS - 1));
    if (days[slot] !== first || days[slot + 1] !== second || days[slot + 2] !== third || first === 0)
      return this.#readAndKeep(bytes, view, start, slot);
    const midnight = days[slot + 3] * MINUTE;
    return this.size === this.dayLength ? midnight : midnight + this.#timeAt(bytes, start);
  }

  /** The milliseconds from midnight, or NaN. */
  #timeAt(bytes: Uint8Array, start: number): number {
    const { shape } = this;
    const time = hasLiterals(this.#timeLiterals, bytes, start) ? timeOfDay(shape, bytes, start) : -1;
    if (shape.fractionAt < 0) return time < 0 ? NaN : time;
    const nanos = nanosAt(bytes, start + shape.fractionAt, shape.fractionWidth);
    return time < 0 || nanos < 0 || nanos % 1e6 !== 0 ? NaN : time + nanos / 1e6;
  }

  #readAndKeep(bytes: Uint8Array, view: DataView, start: number, slot: number): number {
    const instant = readFixed(this.shape, this.zone, bytes, start);
    if (typeof instant !== 'number') return NaN;
    const minutes = (instant - this.#timeAt(bytes, start)) / MINUTE;
    const isSteady = this.zone.steadyOffset(Math.floor(this.zone.toWall(instant) / DAY) | 0) !== UNSTEADY;
    if (isSteady && minutes === (minutes | 0)) {
      const days = this.#days;
      days[slot] = view.getInt32(start, true);
      days[slot + 1] = view.getInt32(start + 4, true);
      days[slot + 2] = view.getInt32(start + this.dayLength - 4, true);
      days[slot + 3] = minutes;
    }
    return instant;
  }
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
