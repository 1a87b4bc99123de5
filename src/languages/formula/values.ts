import { epochDayOf } from '../../values/calendar.js';
import { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';
import { FAR_TIME } from '../../values/far-times.js';
import { DAY } from '../../values/time-units.js';
import { ValueError } from '../../values/value.js';
import { datePattern, localZone } from '../shared/masks.js';

export class FormulaDate {
  constructor(readonly time: number) {}
}

/**
 * An Integer field's value. It behaves as any other decimal, but stays an Integer if the formula returns it unchanged.
 */
export class IntegerValue extends Decimal {}

/**
 * A `number` is a Number field's value, and every computed number is a Decimal. `null` is a blank field. `undefined` is
 * #N/A: most operations turn a blank into it, and it is output as null.
 */
export type Operand = Decimal | number | string | boolean | FormulaDate | Uint8Array | Operand[] | null | undefined;
export type PresentOperand = NonNullable<Operand>;

/** Raises an error value. It fails the run unless a function such as ISERROR catches it. */
export function fail(reason: string): never {
  throw new ValueError(reason);
}

export const decimalOfInteger = (value: number): Decimal => new Decimal(value + 0, 0);

/** Day 0 is 1 January 1900, so day numbers are two lower than Excel's. */
const DAY_ZERO = epochDayOf(1900, 1, 1) * DAY;

export function textOf(value: PresentOperand): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return javaDoubleText(value);
  if (value instanceof Decimal) return value.toJavaString();
  if (value instanceof FormulaDate) return datePattern('EEE MMM dd HH:mm:ss zzz yyyy', 'en_US').format(value.time);
  return typeof value === 'boolean' ? String(value) : textOf(singleValue(value));
}

const singleValue = (value: Uint8Array | Operand[]): PresentOperand =>
  (Array.isArray(value) && value.length === 1 ? value[0] : undefined) ??
  fail('A list or a Binary value stands where one value should.');

function parseDateText(text: string): FormulaDate | undefined {
  const match = /^(?:(\d{4})[-/](\d\d?)[-/](\d\d?)[ T]?)?(?:(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,3})\d*)?)?)?$/.exec(
    text,
  );
  if (!match?.[0]) return undefined;
  const [, year = '1900', month = '1', day = '1', hour = '0', minute = '0', second = '0', fraction = '0'] = match;
  const millis = ((Number(hour) * 60 + Number(minute)) * 60 + Number(second)) * 1000 + Number(fraction.padEnd(3, '0'));
  return new FormulaDate(localZone().toInstant(epochDayOf(Number(year), Number(month), Number(day)) * DAY + millis));
}

/** Returns undefined for text that is neither a number nor a date. */
export function asNumber(value: PresentOperand): Decimal | undefined {
  if (value instanceof Decimal) return value;
  if (typeof value === 'number') return Decimal.ofDouble(value);
  if (typeof value === 'boolean') return value ? Decimal.one : Decimal.zero;
  if (value instanceof FormulaDate)
    return divide(decimalOfInteger(localZone().toWall(value.time) - DAY_ZERO), decimalOfInteger(DAY));
  if (typeof value !== 'string') return asNumber(singleValue(value));
  const moment = parseDateText(value.trim());
  return moment ? asNumber(moment) : Decimal.parse(value.trim());
}

export const numberOf = (value: PresentOperand): Decimal =>
  asNumber(value) ?? fail(`"${textOf(value)}" is not a number.`);
export const doubleOf = (value: PresentOperand): number =>
  typeof value === 'number' ? value : numberOf(value).toNumber();
export const integerOf = (value: PresentOperand): number => Math.trunc(doubleOf(value));

/** Converts a result that was computed with doubles. */
export const ofDouble = (value: number): Decimal =>
  Number.isFinite(value) ? Decimal.ofDouble(value).stripZeros(0) : fail('The result is not a number.');

const inRange = (wall: number): number => (Math.abs(wall) < FAR_TIME ? wall : fail('The date is out of range.'));

/** Returns the local wall-clock time, in milliseconds. */
export function wallOf(value: PresentOperand): number {
  return value instanceof FormulaDate
    ? localZone().toWall(value.time)
    : inRange(Math.round(doubleOf(value) * DAY) + DAY_ZERO);
}

export const dateAtWallTime = (wall: number): FormulaDate => new FormulaDate(localZone().toInstant(inRange(wall)));

export function logicalOf(value: PresentOperand | null): boolean {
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
export function compare(a: PresentOperand, b: PresentOperand): number {
  if (a instanceof FormulaDate && b instanceof FormulaDate) return a.time - b.time;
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
