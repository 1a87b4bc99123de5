import { ByteWriter, fourDigits, twoDigits } from './byte-writer.js';
import {
  dayOfWeek,
  dayOfYear,
  packedDate,
  packedDay,
  packedMonth,
  packedYear,
  wallTime,
  weekOfMonth,
  weekOfYear,
  type WallTime,
} from './calendar.js';
import { dateMask, fixedShape, type DateMask, type DateToken, type FixedShape } from './date-mask.js';
import { POWERS_OF_TEN } from './digits.js';
import { epochMillis, extraNanos } from './timestamp.js';
import type { Timestamp } from './value.js';
import { offsetText, zoneName } from './zone-names.js';
import { DAY, HOUR, MINUTE, SECOND, type Zone } from './zone.js';

const MAX_FIXED_SIZE = 24;

/** The wall times at which the years 1 and 10000 start. */
const enum Wall {
  Year1 = -62_135_769_600_000,
  Year10000 = 253_402_300_800_000,
}

/** The number that a pattern letter stands for. */
export function calendarField(letter: string, time: WallTime, { locale }: DateMask): number {
  switch (letter) {
    case 'G':
      return Number(time.year > 0);
    case 'y':
      return time.year > 0 ? time.year : 1 - time.year;
    case 'Y':
      return Math.abs(weekOfYear(time, locale).weekYear);
    case 'M':
    case 'L':
      return time.month;
    case 'w':
      return weekOfYear(time, locale).week;
    case 'W':
      return weekOfMonth(time, locale);
    case 'D':
      return dayOfYear(time);
    case 'd':
      return time.day;
    case 'F':
      return Math.ceil(time.day / 7);
    case 'E':
      return dayOfWeek(time.epochDay);
    case 'u':
      return dayOfWeek(time.epochDay - 1);
    case 'a':
      return Number(time.hour >= 12);
    case 'H':
      return time.hour;
    case 'k':
      return time.hour || 24;
    case 'K':
      return time.hour % 12;
    case 'h':
      return time.hour % 12 || 12;
    case 'm':
      return time.minute;
    case 's':
      return time.second;
    default:
      return time.millisecond;
  }
}

/** A template of up to 24 ASCII characters as three doubles, which are the widest words that a DataView writes. */
interface TemplateWords {
  first: number;
  second: number;
  third: number;
}

function templateWordsOf({ template }: FixedShape): TemplateWords {
  const bytes = Buffer.from(template.padEnd(MAX_FIXED_SIZE));
  return { first: bytes.readDoubleLE(0), second: bytes.readDoubleLE(8), third: bytes.readDoubleLE(16) };
}

/** Writes nothing, and gives false, if the year does not fit four digits. */
function writeFixed(shape: FixedShape, words: TemplateWords, zone: Zone, value: Timestamp, out: ByteWriter): boolean {
  const { yearAt, monthAt, dayAt, hourAt, minuteAt, secondAt, fractionAt, fractionWidth } = shape;
  const wall = zone.toWall(typeof value === 'number' ? value : epochMillis(value));
  if (!(wall >= +Wall.Year1 && wall < +Wall.Year10000)) return false;
  const epochDay = Math.floor(wall / DAY) | 0;
  const date = packedDate(epochDay);
  const year = packedYear(date);
  const time = (wall - epochDay * DAY) | 0;
  out.reserve(MAX_FIXED_SIZE);
  const { view, length: at } = out;
  view.setFloat64(at, words.first, true);
  view.setFloat64(at + 8, words.second, true);
  view.setFloat64(at + 16, words.third, true);
  if (yearAt >= 0) view.setInt32(at + yearAt, fourDigits(year), true);
  if (monthAt >= 0) view.setInt16(at + monthAt, twoDigits(packedMonth(date)), true);
  if (dayAt >= 0) view.setInt16(at + dayAt, twoDigits(packedDay(date)), true);
  if (hourAt >= 0) view.setInt16(at + hourAt, twoDigits((time / HOUR) | 0), true);
  if (minuteAt >= 0) view.setInt16(at + minuteAt, twoDigits(((time / MINUTE) | 0) % 60), true);
  if (secondAt >= 0) view.setInt16(at + secondAt, twoDigits(((time / SECOND) | 0) % 60), true);
  if (fractionAt >= 0) {
    out.length = at + fractionAt;
    out.digits((((time % 1000) * 1e6 + extraNanos(value)) / POWERS_OF_TEN[9 - fractionWidth]) | 0, fractionWidth);
  }
  out.length = at + shape.size;
  return true;
}

type DateWriter = (value: Timestamp, out: ByteWriter) => void;

/** Compiles a mask into a function that writes a Date or Timestamp. */
export function dateWriter(mask: DateMask): DateWriter {
  const writers = mask.tokens.map((token) => tokenWriter(token, mask));
  const general: DateWriter = (value, out) => {
    const time = wallTime(epochMillis(value), mask.zone);
    for (let i = 0; i < writers.length; i++) writers[i](out, time, value);
  };
  const shape = fixedShape(mask);
  // Writing a fraction may overwrite what follows it, so the quick way needs it to be at the end.
  const isSuitable = shape && (shape.fractionAt < 0 || shape.fractionAt + shape.fractionWidth === shape.size);
  if (!isSuitable || (shape.fractionAt < 0 ? shape.size : shape.fractionAt) > MAX_FIXED_SIZE) return general;
  const words = templateWordsOf(shape);
  const { zone } = mask;
  return (value, out) => {
    if (!writeFixed(shape, words, zone, value, out)) general(value, out);
  };
}

function tokenWriter(token: DateToken, mask: DateMask): (out: ByteWriter, time: WallTime, value: Timestamp) => void {
  const { letter, count, literal } = token;
  if (!letter) return (out) => out.text(literal);
  if ('zZX'.includes(letter)) return (out, _, value) => out.text(zoneText(token, epochMillis(value), mask));
  const names = namesOf(token, mask);
  const first = letter === 'G' || letter === 'a' ? 0 : 1;
  if (names) return (out, time) => out.text(names[calendarField(letter, time, mask) - first]);
  if ((letter === 'y' || letter === 'Y') && count === 2)
    return (out, time) => out.digits(calendarField(letter, time, mask) % 100, 2);
  if (letter !== 'S' || !mask.fractional) return (out, time) => out.digits(calendarField(letter, time, mask), count);
  return (out, time, value) => {
    const nanos = time.millisecond * 1e6 + extraNanos(value);
    out.digits(count > 9 ? nanos : Math.floor(nanos / POWERS_OF_TEN[9 - count]), Math.min(count, 9));
  };
}

function namesOf({ letter, count }: DateToken, { locale, tokens }: DateMask): string[] | undefined {
  if (letter === 'G') return locale.eras;
  if (letter === 'a') return locale.halfDays;
  if (letter === 'E') return count > 3 ? locale.days : locale.shortDays;
  if ((letter !== 'M' && letter !== 'L') || count < 3) return undefined;
  if (letter === 'L' || tokens.length === 1) return count > 3 ? locale.loneMonths : locale.loneShortMonths;
  return count > 3 ? locale.months : locale.shortMonths;
}

function zoneText({ letter, count }: DateToken, instant: number, { zone }: DateMask): string {
  if (letter === 'z') return zoneName(zone, instant, count > 3);
  const offset = zone.offsetAt(instant);
  if (letter === 'Z') return offsetText(offset);
  if (offset === 0) return 'Z';
  return count === 1 ? offsetText(offset - (offset % HOUR)).slice(0, 3) : offsetText(offset, count === 3 ? ':' : '');
}

const scratch = new ByteWriter(256);

/** Compiles a mask, or a pattern in the run's zone and locale, into a function that gives a date's text. */
export function dateFormatter(mask: DateMask | string): (value: Timestamp) => string {
  const write = dateWriter(typeof mask === 'string' ? dateMask(mask) : mask);
  return (value) => {
    write(value, scratch);
    return scratch.takeText();
  };
}

/** The mask of Java's Date.toString. */
export const javaDateMask = (): DateMask => dateMask('EEE MMM dd HH:mm:ss zzz yyyy', { locale: 'en_US' });
