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

/** An Integer field's value. It computes as any decimal, and is written as an Integer if it comes out unchanged. */
export class Whole extends Decimal {}

/**
 * A `number` is a Number field's value; all that is computed is a Decimal. `null` is a blank field. `undefined` is #N/A,
 * which a blank turns into in most operations, and which comes out as null.
 */
export type Operand = Decimal | number | string | boolean | Moment | Uint8Array | Operand[] | null | undefined;
export type Present = NonNullable<Operand>;

/** An error value. It fails the run, unless ISERROR or the like catches it. */
export function fail(reason: string): never {
  throw new ValueError(reason);
}

export const whole = (value: number): Decimal => new Decimal(value + 0, 0);

/** Day 0 is 1 January 1900, which puts day numbers two below Excel's. */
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

/** Undefined for text that is neither a number nor a date. */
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

/** A result that was computed with doubles. */
export const ofDouble = (value: number): Decimal =>
  Number.isFinite(value) ? Decimal.ofDouble(value).stripZeros(0) : fail('The result is not a number.');

const inRange = (wall: number): number => (Math.abs(wall) < FAR_TIME ? wall : fail('The date is out of range.'));

/** What the local clocks show, in milliseconds. */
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
  // Most quotients end soon, and then need no wide arithmetic.
  const short = a.divideToScale(b, 4, 'DOWN');
  if (short.multiply(b).compare(a) === 0) return short.stripZeros(0);
  return a.divideToScale(b, QUOTIENT_SCALE, a.sign === b.sign ? 'HALF_UP' : 'UP').stripZeros(0);
}

/** Two texts compare as text, and anything else as numbers where both can be. */
export function compare(a: Present, b: Present): number {
  if (a instanceof Moment && b instanceof Moment) return a.time - b.time;
  if (typeof a !== 'string' || typeof b !== 'string') {
    const [left, right] = [asNumber(a), asNumber(b)];
    if (left && right) return left.compare(right);
  }
  const [left, right] = [textOf(a), textOf(b)];
  return left < right ? -1 : left > right ? 1 : 0;
}
