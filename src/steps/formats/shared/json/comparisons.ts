import { Decimal } from '../../../../values/decimal.js';
import { jsonText, JsonNumber, type Json } from './value.js';

const isNumber = (value: Json): value is number | JsonNumber =>
  typeof value === 'number' || value instanceof JsonNumber;

const decimalOf = (value: Json): Decimal | undefined =>
  isNumber(value) || typeof value === 'string' ? Decimal.parse(value.toString()) : undefined;

/** NaN for values that have no order. */
function order(a: Json, b: Json): number {
  if (typeof a === 'string' && typeof b === 'string') return a < b ? -1 : Number(a > b);
  const [left, right] = [decimalOf(a), decimalOf(b)];
  return left && right ? left.compare(right) : NaN;
}

const equal = (a: Json, b: Json): boolean =>
  isNumber(a) || isNumber(b) ? order(a, b) === 0 : jsonText(a) === jsonText(b);
const identical = (a: Json, b: Json): boolean => isNumber(a) === isNumber(b) && equal(a, b);
const isIn = (item: Json, list: Json): boolean => Array.isArray(list) && list.some((each) => equal(item, each));

export const sizeOf = (value: Json): number | undefined =>
  typeof value === 'string' || Array.isArray(value) ? value.length : value instanceof Map ? value.size : undefined;

/** The operators of a path's filter. */
export const comparisons: Record<string, (a: Json, b: Json) => boolean> = {
  '==': equal,
  '!=': (a, b) => !equal(a, b),
  '===': identical,
  '!==': (a, b) => !identical(a, b),
  '<': (a, b) => order(a, b) < 0,
  '<=': (a, b) => order(a, b) <= 0,
  '>': (a, b) => order(a, b) > 0,
  '>=': (a, b) => order(a, b) >= 0,
  in: isIn,
  nin: (a, b) => !isIn(a, b),
  size: (a, b) => equal(sizeOf(a) ?? null, b),
  empty: (a, b) => sizeOf(a) !== undefined && (sizeOf(a) === 0) === b,
  contains: (a, b) => (typeof a === 'string' && typeof b === 'string' ? a.includes(b) : isIn(b, a)),
  subsetof: (a, b) => Array.isArray(a) && a.every((item) => isIn(item, b)),
  anyof: (a, b) => Array.isArray(a) && a.some((item) => isIn(item, b)),
  noneof: (a, b) => Array.isArray(a) && !a.some((item) => isIn(item, b)),
};
