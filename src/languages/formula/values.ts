import { FAR_TIME } from '../../values/far-times.js';
import { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';
import { DAY } from '../../values/time-units.js';
import { epochDayOf } from '../../values/calendar.js';
import { ValueError } from '../../values/value.js';
import { datePattern, localZone } from '../masks.js';

export class Moment {
  constructor(readonly time: number) {}
}

/**
 * An Integer field's value. It behaves as any other decimal, but stays an Integer if the formula returns it unchanged.
 */
export class Whole extends Decimal {}

/**
 * A `number` is a Number field's value, and every computed number is a Decimal. `null` is a blank field. `undefined` is
 * #N/A: most operations turn a blank into it, and it is output as null.
 */
export type Operand = Decimal | number | string | boolean | Moment | Uint8Array | Operand[] | null | undefined;
export type Present = NonNullable<Operand>;

/** Raises an error value. It fails the run unless a function such as ISERROR catches it. */
export function fail(reason: string): never {
  throw new ValueError(reason);
}

export const whole = (value: number): Decimal => new Decimal(value + 0, 0);

/** Day 0 is 1 January 1900, so day numbers are two lower than Excel's. */
const DAY_ZERO = epochDayOf(1900, 1, 1) * DAY;

export function textOf(value: Present): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return javaDoubleText(value);
  if (value instanceof Decimal) return value.toJavaString();
  if (value instanceof Moment) return datePattern('EEE MMM dd HH:mm:ss zzz yyyy', 'en_US').format(value.time);
  return typeof value === 'boolean' ? String(value) : textOf(single(value));
}

const single = (value: Uint8Array | Operand[]): Present =>
  (Array.isArray(value) && value.length === 1 ? value[0] : undefined) ??
  fail('A list or a Binary value stands where one value should.');

function parseMoment(text: string): Moment | undefined {
  const match = /^(?:(\d{4})[-/](\d\d?)[-/](\d\d?)[ T]?)?(?:(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,3})\d*)?)?)?$/.exec(
    text,
  );
  if (!match?.[0]) return undefined;
  const [, year = '1900', month = '1', day = '1', hour = '0', minute = '0', second = '0', fraction = '0'] = match;
  const millis = ((Number(hour) * 60 + Number(minute)) * 60 + Number(second)) * 1000 + Number(fraction.padEnd(3, '0'));
  return new Moment(localZone().toInstant(epochDayOf(Number(year), Number(month), Number(day)) * DAY + millis));
}

/** Returns undefined for text that is neither a number nor a date. */
export function asNumber(value: Present): Decimal | undefined {
  if (value instanceof Decimal) return value;
  if (typeof value === 'number') return Decimal.ofDouble(value);
  if (typeof value === 'boolean') return value ? Decimal.one : Decimal.zero;
  if (value instanceof Moment) return divide(whole(localZone().toWall(value.time) - DAY_ZERO), whole(DAY));
  if (typeof value !== 'string') return asNumber(single(value));
  const moment = parseMoment(value.trim());
  return moment ? asNumber(moment) : Decimal.parse(value.trim());
}

export const numberOf = (value: Present): Decimal => asNumber(value) ?? fail(`"${textOf(value)}" is not a number.`);
export const doubleOf = (value: Present): number => (typeof value === 'number' ? value : numberOf(value).toNumber());
export const integerOf = (value: Present): number => Math.trunc(doubleOf(value));

/** Converts a result that was computed with doubles. */
export const ofDouble = (value: number): Decimal =>
  Number.isFinite(value) ? Decimal.ofDouble(value).stripZeros(0) : fail('The result is not a number.');

const inRange = (wall: number): number => (Math.abs(wall) < FAR_TIME ? wall : fail('The date is out of range.'));

/** Returns the local wall-clock time, in milliseconds. */
export function wallOf(value: Present): number {
  return value instanceof Moment
    ? localZone().toWall(value.time)
    : inRange(Math.round(doubleOf(value) * DAY) + DAY_ZERO);
}

export const momentAt = (wall: number): Moment => new Moment(localZone().toInstant(inRange(wall)));

export function logicalOf(value: Present | null): boolean {
  if (typeof value === 'boolean' || value === null) return value === true;
  if (typeof value === 'string' && /^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  return numberOf(value).sign !== 0;
}

const QUOTIENT_SCALE = 34;

export function divide(a: Decimal, b: Decimal): Decimal {
  if (b.sign === 0) fail('Division by zero.');
  // Most quotients have few decimals, so try the cheap division first.
  const short = a.divideToScale(b, 4, 'DOWN');
  if (short.multiply(b).compare(a) === 0) return short.stripZeros(0);
  return a.divideToScale(b, QUOTIENT_SCALE, a.sign === b.sign ? 'HALF_UP' : 'UP').stripZeros(0);
}

/** Two strings are compared as text. Other values are compared as numbers if both convert, and otherwise as text. */
export function compare(a: Present, b: Present): number {
  if (a instanceof Moment && b instanceof Moment) return a.time - b.time;
  if (typeof a !== 'string' || typeof b !== 'string') {
    const left = asNumber(a);
    const right = asNumber(b);
    if (left && right) return left.compare(right);
  }
  const left = textOf(a);
  const right = textOf(b);
  if (left === right) return 0;
  return left < right ? -1 : 1;
}
