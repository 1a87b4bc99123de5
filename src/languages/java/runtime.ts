import { UnsupportedError } from '../../values/errors.js';
import {
  addLongs,
  divideLongs,
  longOf,
  multiplyLongs,
  remainderOfLongs,
  subtractLongs,
  truncateToLong,
} from '../../values/long.js';
import type { Long } from '../../values/value.js';
import { lowInt, truncateToInt } from '../jdk/numbers.js';
import { asException, Box, classOf, equal, floatText, raise, textOf, type JavaException } from '../jdk/objects.js';
import type { JavaType } from '../jdk/types.js';

const present = <T>(value: T | null): T => value ?? raise('NullPointerException');
const nonZero = (divisor: Long): Long => (divisor === 0 ? raise('ArithmeticException', '/ by zero') : divisor);
const onBits =
  (work: (a: bigint, b: bigint) => bigint) =>
  (a: Long, b: Long): Long =>
    longOf(work(BigInt(a), BigInt(b)));

function checkIndex(array: unknown[] | null, index: number): unknown[] {
  const items = present(array);
  return index >= 0 && index < items.length
    ? items
    : raise('ArrayIndexOutOfBoundsException', `Index ${index} out of bounds for length ${items.length}`);
}

function isInstance(value: unknown, type: JavaType): boolean {
  // An array does not know its element type.
  if (type.element) return type.element.name === 'byte' ? value instanceof Int8Array : value instanceof Array;
  return value !== null && (classOf(value)?.isA(type) ?? true);
}

function newArray(type: JavaType, [size, ...inner]: number[]): unknown {
  const element = type.element as JavaType;
  if (size < 0) raise('NegativeArraySizeException', String(size));
  if (inner.length) return Array.from({ length: size }, () => newArray(element, inner));
  return element.name === 'byte' ? new Int8Array(size) : new Array<unknown>(size).fill(defaultValue(element));
}

export function defaultValue(type: JavaType): unknown {
  if (!type.isPrimitive) return null;
  return type.name === 'boolean' ? false : 0;
}

/** The helpers that compiled Java calls through `$`. */
export const runtime = {
  Box,
  present,
  textOf,
  floatText,
  lowInt,
  truncateToInt,
  truncateToLong,
  isInstance,
  newArray,
  nonZero,
  at: (array: unknown[] | null, index: number): unknown => checkIndex(array, index)[index],
  store: (array: unknown[] | null, index: number, value: unknown): unknown => (checkIndex(array, index)[index] = value),
  cast: (value: unknown, type: JavaType): unknown =>
    value === null || isInstance(value, type)
      ? value
      : raise('ClassCastException', `${classOf(value)?.name} cannot be cast to ${type.name}`),
  /** `==` on objects. Strings and boxed values are compared by value. */
  same: (a: unknown, b: unknown): boolean => a === b || (a instanceof Box && equal(a, b)),
  caught(error: unknown): JavaException {
    if (error instanceof UnsupportedError) throw error;
    return asException(error);
  },
  long: {
    '+': addLongs,
    '-': subtractLongs,
    '*': multiplyLongs,
    '/': (a: Long, b: Long): Long => divideLongs(a, nonZero(b)),
    '%': (a: Long, b: Long): Long => remainderOfLongs(a, nonZero(b)),
    '&': onBits((a, b) => a & b),
    '|': onBits((a, b) => a | b),
    '^': onBits((a, b) => a ^ b),
    '<<': onBits((a, b) => a << (b & 63n)),
    '>>': onBits((a, b) => a >> (b & 63n)),
    '>>>': onBits((a, b) => BigInt.asUintN(64, a) >> (b & 63n)),
  },
};
