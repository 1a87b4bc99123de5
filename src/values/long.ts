import { ValueError } from './errors.js';

/** A 64-bit integer: a `number` within ±2^53 and a `bigint` only beyond, so `===` compares two of them. */
export type Long = number | bigint;

const MAX_SAFE = BigInt(Number.MAX_SAFE_INTEGER);
export const MAX_LONG = 2n ** 63n - 1n;
export const MIN_LONG = -(2n ** 63n);

/** A whole number of any size, as a `number` where that is exact. */
export const compact = (value: bigint): number | bigint =>
  value >= -MAX_SAFE && value <= MAX_SAFE ? Number(value) : value;

/** Wraps around at 64 bits, as Java does. */
export const longOf = (value: bigint): Long => compact(BigInt.asIntN(64, value));

/** Java's cast of a double to a long: it cuts toward zero, stops at the ends of the range, and makes NaN 0. */
export function truncateToLong(value: number): Long {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return Math.trunc(value) + 0;
  if (Number.isNaN(value)) return 0;
  if (value >= 2 ** 63) return MAX_LONG;
  return value <= -(2 ** 63) ? MIN_LONG : BigInt(value);
}

export const roundToLong = (value: number): Long => truncateToLong(Math.round(value));

export function addLongs(a: Long, b: Long): Long {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b)) return a + b;
  return longOf(BigInt(a) + BigInt(b));
}

export function subtractLongs(a: Long, b: Long): Long {
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a - b)) return a - b;
  return longOf(BigInt(a) - BigInt(b));
}

export function multiplyLongs(a: Long, b: Long): Long {
  // Adding 0 turns -0 into 0.
  if (typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a * b)) return a * b + 0;
  return longOf(BigInt(a) * BigInt(b));
}

export function divideLongs(a: Long, b: Long): Long {
  if (b === 0) throw new ValueError('Division by zero.');
  if (typeof a === 'number' && typeof b === 'number') return (a - (a % b)) / b + 0;
  return longOf(BigInt(a) / BigInt(b));
}

export function remainderOfLongs(a: Long, b: Long): Long {
  if (b === 0) throw new ValueError('Division by zero.');
  return typeof a === 'number' && typeof b === 'number' ? (a % b) + 0 : longOf(BigInt(a) % BigInt(b));
}

/** Java's Long.parseLong; undefined where that throws. */
export function parseLong(text: string): Long | undefined {
  if (!/^[+-]?\d+$/.test(text)) return undefined;
  if (text.length < 16) return Number(text) + 0;
  const value = BigInt(text);
  return value < MIN_LONG || value > MAX_LONG ? undefined : compact(value);
}
