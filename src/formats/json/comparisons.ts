import { Decimal } from '../../values/decimal.js';
import { JsonNumber, jsonText, type Json } from './value.js';

/** Undefined stands for a path that finds nothing. */
type Operand = Json | undefined;

const isNumber = (value: Operand): value is number | JsonNumber =>
  typeof value === 'number' || value instanceof JsonNumber;

const decimalOf = (value: Operand): Decimal | undefined =>
  isNumber(value) || typeof value === 'string' ? Decimal.parse(value.toString()) : undefined;

function numberOrder(a: Operand, b: Operand): number {
  const left = decimalOf(a);
  const right = decimalOf(b);
  return left && right ? left.compare(right) : NaN;
}

/** Compares two numbers or two strings. Other values have no order, and give NaN. */
function order(a: Operand, b: Operand): number {
  if (typeof a === 'string' && typeof b === 'string') {
    if (a === b) return 0;
    return a < b ? -1 : 1;
  }
  return isNumber(a) && isNumber(b) ? numberOrder(a, b) : NaN;
}

/** The left side decides whether a number and a string are compared as numbers or as text. */
function equal(a: Operand, b: Operand): boolean {
  if (a === undefined || b === undefined) return false;
  if (isNumber(a)) return numberOrder(a, b) === 0;
  return typeof a === 'string' && isNumber(b) ? a === decimalOf(b)?.toJavaString() : jsonText(a) === jsonText(b);
}

const identical = (a: Operand, b: Operand): boolean => isNumber(a) === isNumber(b) && equal(a, b);
const isIn = (item: Operand, list: Operand): boolean => Array.isArray(list) && list.some((each) => equal(item, each));

export function sizeOf(value: Operand): number | undefined {
  if (typeof value === 'string' || Array.isArray(value)) return value.length;
  return value instanceof Map ? value.size : undefined;
}

/** The operators of a path's filter. */
export const comparisons: Record<string, (a: Operand, b: Operand) => boolean> = {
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
  size: (a, b) => !(a instanceof Map) && order(sizeOf(a), b) === 0,
  empty: (a, b) => sizeOf(a) !== undefined && (sizeOf(a) === 0) === b,
  contains: (a, b) => (typeof a === 'string' && typeof b === 'string' ? a.includes(b) : isIn(b, a)),
  subsetof: (a, b) => Array.isArray(a) && a.every((item) => isIn(item, b)),
  anyof: (a, b) => Array.isArray(a) && a.some((item) => isIn(item, b)),
  noneof: (a, b) => Array.isArray(a) && !a.some((item) => isIn(item, b)),
};
