import { epochDayOf } from '../../values/calendar.js';
import { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';
import { FAR_TIME, GREGORIAN_CYCLE, INFINITE_TIME, withoutWholeCycles } from '../../values/far-times.js';
import { DAY } from '../../values/time-units.js';
import { ValueError } from '../../values/value.js';
import { datePattern, FULL, localZone, MEDIUM, stylePattern } from '../shared/masks.js';
import { readStyledDate, readStyledNumber, readYearFirst } from './read-text.js';

export class FormulaDate {
  /** What a function made it as, which decides its text. A field's value is neither. */
  constructor(
    readonly time: number,
    readonly kind?: 'date' | 'time' | 'date and time',
  ) {}
}

/** A Boolean field's value. Its text is in lower case, and that of a computed Boolean in upper case. */
export class FieldBoolean {
  static readonly yes = new FieldBoolean(true);
  static readonly no = new FieldBoolean(false);
  private constructor(readonly value: boolean) {}
}

/**
 * A `number` is a Number field's value, and every computed number is a Decimal. `undefined` is #N/A: a null field gives
 * it, most operations pass it on, and it is output as null. `null` is an argument that was left out, or `NULL()`.
 */
export type Operand =
  Decimal | number | string | boolean | FieldBoolean | FormulaDate | Uint8Array | Operand[] | null | undefined;
export type PresentOperand = NonNullable<Operand>;

/** Raises an error value. It fails the run unless a function such as ISERROR catches it. */
export function fail(reason: string): never {
  throw new ValueError(reason);
}

export const decimalOfInteger = (value: number): Decimal => new Decimal(value + 0, 0);

/** Day 0 is 1 January 1900, so day numbers are two lower than Excel's. */
const DAY_ZERO = epochDayOf(1900, 1, 1) * DAY;

function dateText({ time, kind }: FormulaDate): string {
  if (!kind) return datePattern('EEE MMM dd HH:mm:ss zzz yyyy', 'en_US').format(time);
  if (kind === 'time') return datePattern(stylePattern(undefined, MEDIUM)).format(time);
  return datePattern(stylePattern(FULL, kind === 'date' ? undefined : FULL)).format(time);
}

export function textOf(value: PresentOperand): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return javaDoubleText(value);
  if (value instanceof Decimal) return value.toJavaString();
  if (value instanceof FormulaDate) return dateText(value);
  if (value instanceof FieldBoolean) return String(value.value);
  return typeof value === 'boolean' ? String(value).toUpperCase() : textOf(singleValue(value));
}

const singleValue = (value: Uint8Array | Operand[]): PresentOperand =>
  (Array.isArray(value) && value.length === 1 ? value[0] : undefined) ??
  fail('A list or a Binary value stands where one value should.');

/** Returns undefined for text that is neither a number nor a date. */
export function asNumber(value: PresentOperand): Decimal | undefined {
  if (value instanceof Decimal) return value;
  if (typeof value === 'number') return Decimal.ofDouble(value);
  if (isLogical(value)) return logicalOf(value) ? Decimal.one : Decimal.zero;
  if (value instanceof FormulaDate) return divide(Decimal.exactly(wallOf(value) - DAY_ZERO), decimalOfInteger(DAY));
  if (typeof value !== 'string') return asNumber(singleValue(value));
  if (!/\d/.test(value)) return undefined;
  const plain = Decimal.parse(value);
  if (plain) return plain;
  const time = readYearFirst(value) ?? readStyledDate(value);
  return time === undefined ? readStyledNumber(value) : asNumber(new FormulaDate(time));
}

export const numberOf = (value: PresentOperand): Decimal =>
  asNumber(value) ?? fail(`"${textOf(value)}" is not a number.`);
export const doubleOf = (value: PresentOperand): number =>
  typeof value === 'number' ? value : numberOf(value).toNumber();
export const integerOf = (value: PresentOperand): number => Math.trunc(doubleOf(value));

/** Converts a result that was computed with doubles. As in Kettle, it gets all the digits of its binary value. */
export const ofDouble = (value: number): Decimal => Decimal.exactly(finite(value));

export const finite = (value: number): number => (Number.isFinite(value) ? value : fail('The result is not a number.'));

const inRange = (wall: number): number => (Math.abs(wall) < INFINITE_TIME ? wall : fail('The date is out of range.'));

/** A zone has the same offset at a far time as at this one. */
const near = (time: number): number =>
  Math.abs(time) < FAR_TIME ? time : withoutWholeCycles(time, GREGORIAN_CYCLE).near;

/** Returns the local wall-clock time, in milliseconds. */
export function wallOf(value: PresentOperand): number {
  return value instanceof FormulaDate
    ? value.time + localZone().offsetAt(near(value.time))
    : inRange(Math.round(doubleOf(value) * DAY) + DAY_ZERO);
}

export const dateAtWallTime = (wall: number, kind: FormulaDate['kind']): FormulaDate =>
  new FormulaDate(inRange(wall) + (localZone().toInstant(near(wall)) - near(wall)), kind);

export const isLogical = (value: Operand): value is boolean | FieldBoolean =>
  typeof value === 'boolean' || value instanceof FieldBoolean;

export function logicalOf(value: PresentOperand | null): boolean {
  if (value instanceof FieldBoolean) return value.value;
  if (typeof value === 'boolean' || value === null) return value === true;
  if (value instanceof FormulaDate) return false;
  if (typeof value !== 'string') return numberOf(value).sign !== 0;
  return /^(true|false)$/i.test(value) ? value.toLowerCase() === 'true' : fail(`"${value}" is neither true nor false.`);
}

const QUOTIENT_SCALE = 40;
const RESULT_SCALE = 34;

export function divide(a: Decimal, b: Decimal): Decimal {
  if (b.sign === 0) fail('Division by zero.');
  // Most quotients have few decimals, so try the cheap division first.
  const short = a.divideToScale(b, 4, 'DOWN');
  if (short.multiply(b).compare(a) === 0) return short.stripZeros(0);
  return a.divideToScale(b, QUOTIENT_SCALE, 'HALF_UP').stripZeros(0);
}

const HALF_OF_LAST_PLACE = new Decimal(5, RESULT_SCALE + 1);

/** Rounds a formula's result, so that 1 / 3 * 3 is 1. As in Kettle, a negative one is rounded away from zero. */
export function tuned(value: Decimal): Decimal {
  if (value.scale <= RESULT_SCALE || value.stripZeros(0).scale <= RESULT_SCALE) return value;
  const rounded =
    value.sign < 0
      ? value.subtract(HALF_OF_LAST_PLACE).withScale(RESULT_SCALE, 'UP')
      : value.withScale(RESULT_SCALE, 'HALF_UP');
  return rounded.stripZeros(0);
}

/** A result's text as Java's toString gives it. */
export function ownText(value: PresentOperand): string {
  if (typeof value === 'number' || value instanceof Decimal) return textOf(tuned(numberOf(value)));
  if (typeof value === 'boolean') return String(value);
  if (!(value instanceof FormulaDate)) return textOf(value);
  const pattern = value.kind && { date: 'yyyy-MM-dd', time: 'HH:mm:ss', 'date and time': '' }[value.kind];
  return pattern ? datePattern(pattern).format(value.time) : dateText(new FormulaDate(value.time));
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
