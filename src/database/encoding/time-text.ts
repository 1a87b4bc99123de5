import { twoDigits as digitPair, ByteWriter } from '../../values/byte-writer.js';
import { dateOfEpochDay, epochDayOf } from '../../values/calendar.js';
import { epochMillis, extraNanos, timestampOf } from '../../values/timestamp.js';
import type { Timestamp } from '../../values/value.js';
import { DAY, HOUR, MINUTE, SECOND, type Zone } from '../../values/zone.js';

/** The instants that JDBC gives for PostgreSQL's `infinity` and `-infinity`, as nearly as a double holds them. */
const INFINITY = Number(9_223_372_036_825_200_000n);
const MINUS_INFINITY = Number(-9_223_372_036_832_400_000n);
const [DASH, COLON, POINT, BLANK, PLUS] = Buffer.from('-:. +');

/** 528 is what the character code of '0' adds to both digits: 48 * 10 + 48. */
const twoDigits = (bytes: Buffer, at: number): number => bytes[at] * 10 + bytes[at + 1] - 528;

/**
 * Reads the common forms `2024-02-29` and `2024-02-29 12:00:00`, which may be followed by `.123456` and `+08`. For any
 * other text it gives undefined, and `parseTime` must be used.
 */
export function quickTime(bytes: Buffer, start: number, end: number, zone: Zone): Timestamp | undefined {
  const length = end - start;
  const hasClock = length >= 19 && bytes[start + 16] === COLON;
  if ((length !== 10 && !hasClock) || bytes[start + 4] !== DASH) return undefined;
  const month = twoDigits(bytes, start + 5);
  const day = twoDigits(bytes, start + 8);
  if (month < 1 || day < 1) return undefined;
  const midnight = epochDayOf(twoDigits(bytes, start) * 100 + twoDigits(bytes, start + 2), month, day) * DAY;
  if (!hasClock) return zone.toInstant(midnight);
  const clock =
    twoDigits(bytes, start + 11) * HOUR + twoDigits(bytes, start + 14) * MINUTE + twoDigits(bytes, start + 17) * SECOND;
  return length === 19 ? zone.toInstant(midnight + clock) : withTail(midnight + clock, bytes, start + 19, end, zone);
}

function withTail(wall: number, bytes: Buffer, start: number, end: number, zone: Zone): Timestamp | undefined {
  let at = start;
  let nanos = 0;
  if (bytes[at] === POINT)
    for (let worth = 1e8; ++at < end && worth >= 1 && (bytes[at] - 48) >>> 0 <= 9; worth /= 10)
      nanos += (bytes[at] - 48) * worth;
  const hasOffset = end - at === 3 && (bytes[at] === PLUS || bytes[at] === DASH);
  if (at < end && !hasOffset) return undefined;
  const hour = bytes[at] === DASH ? -HOUR : HOUR;
  const instant = hasOffset ? wall - hour * twoDigits(bytes, at + 1) : zone.toInstant(wall);
  return timestampOf(instant + Math.floor(nanos / 1e6), nanos % 1e6);
}

const TIME_TEXT =
  /^(?:(\d{4,})-(\d\d)-(\d\d))?[ T]?(?:(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,9}))?)?)?(?:(Z)|([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?)?( BC)?$/;

/** Reads SQL's text of a date, a time of day or both. A time without an offset is a local time in `zone`. */
export function parseTime(text: string, zone: Zone): Timestamp | undefined {
  if (text.endsWith('infinity')) return text.startsWith('-') ? MINUS_INFINITY : INFINITY;
  if (/^-?\d+$/.test(text)) return Number(text);
  const match = TIME_TEXT.exec(text);
  if (!match || !(match[1] || match[4])) return undefined;
  const number = (group: number, otherwise = 0): number => (match[group] ? Number(match[group]) : otherwise);
  const clock = (group: number): number =>
    number(group) * HOUR + number(group + 1) * MINUTE + number(group + 2) * SECOND;
  if (!number(2, 1) || !number(3, 1) || clock(4) > DAY) return undefined;
  const wall = epochDayOf(match[13] ? 1 - number(1) : number(1, 1970), number(2, 1), number(3, 1)) * DAY + clock(4);
  const offset = match[9] === '-' ? -clock(10) : clock(10);
  const instant = match[8] || match[9] ? wall - offset : zone.toInstant(wall);
  const nanos = match[7] ? Number(match[7].padEnd(9, '0')) : 0;
  return timestampOf(instant + Math.floor(nanos / 1e6), nanos % 1e6);
}

function writeTwoDigits(prefix: number, value: number, out: ByteWriter): void {
  const { length } = out;
  out.view.setInt32(length, prefix | (digitPair(value) << 8), true);
  out.length = length + 3;
}

export interface TimeStyle {
  zone: Zone;
  hasClock: boolean;
  hasOffset: boolean;
}

export function writeTime(time: Timestamp, { zone, hasClock, hasOffset }: TimeStyle, out: ByteWriter): void {
  const instant = epochMillis(time);
  if (instant === INFINITY || instant === MINUS_INFINITY) return out.text(instant < 0 ? '-infinity' : 'infinity');
  const offset = zone.offsetAt(instant) | 0;
  const epochDay = Math.floor((instant + offset) / DAY);
  const { year, month, day } = dateOfEpochDay(epochDay);
  out.reserve(64);
  out.digits(year > 0 ? year : 1 - year, 4);
  writeTwoDigits(DASH, month, out);
  writeTwoDigits(DASH, day, out);
  if (hasClock) {
    const clock = (instant + offset - epochDay * DAY) | 0;
    writeClock(BLANK, clock, out);
    const nanos = (clock % SECOND) * 1e6 + extraNanos(time);
    if (nanos) {
      out.byte(POINT);
      if (nanos % 1000) out.digits(nanos, 9);
      else out.digits(nanos / 1000, 6);
    }
  }
  if (hasOffset && !hasClock) out.byte(BLANK);
  if (hasOffset && offset % HOUR) writeClock(offset < 0 ? DASH : PLUS, Math.abs(offset), out);
  else if (hasOffset) writeTwoDigits(offset < 0 ? DASH : PLUS, Math.abs(offset) / HOUR, out);
  if (year < 1) out.text(' BC');
}

const scratch = new ByteWriter(128);

export function timeText(time: Timestamp, style: TimeStyle): string {
  writeTime(time, style, scratch);
  return scratch.takeText();
}

function writeClock(prefix: number, millis: number, out: ByteWriter): void {
  writeTwoDigits(prefix, (millis / HOUR) | 0, out);
  writeTwoDigits(COLON, ((millis / MINUTE) | 0) % 60, out);
  writeTwoDigits(COLON, ((millis / SECOND) | 0) % 60, out);
}
