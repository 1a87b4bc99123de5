import { isBoxedPrimitive } from 'node:util/types';
import { Decimal } from '../../values/decimal.js';
import { Box } from '../jdk/objects.js';
import { decimalOf, PrecisionLossError } from '../shared/precision-loss.js';
import { define, type Global } from './rhino/define.js';

/** The prefix of a string that represents a large number inside `JSON.parse` and `JSON.stringify`. */
export const EXACT_DIGITS = '\0=';

/**
 * A number above 2^53, which a double cannot hold exactly. A script can pass it on, pass it to Java and convert it to a
 * string. Arithmetic on it fails the row.
 */
export class LargeNumber {
  readonly #value: bigint | Decimal;

  constructor(value: bigint | Decimal) {
    this.#value = value;
  }

  get decimal(): Decimal {
    return decimalOf(this.#value);
  }

  /** The number as a Java object. */
  get java(): Box | Decimal {
    return typeof this.#value === 'bigint' ? new Box('Long', this.#value) : this.#value;
  }

  truncated(): LargeNumber {
    return typeof this.#value === 'bigint' ? this : new LargeNumber(this.#value.withScale(0, 'DOWN'));
  }

  valueOf(): never {
    throw new PrecisionLossError(this.#value);
  }

  toString(radix = 10): string {
    const { scale, units } = this.decimal.stripZeros(0);
    if (radix === 10) return this.decimal.stripZeros(0).toString();
    return scale > 0 ? this.valueOf() : (BigInt(units) * 10n ** BigInt(-scale)).toString(radix);
  }

  toLocaleString(): string {
    return this.toString();
  }

  toFixed(places = 0): string {
    return this.decimal.withScale(Number(places), 'HALF_UP').toString();
  }

  toJSON(): string {
    return EXACT_DIGITS + this.toString();
  }
}

export const isLarge = (value: Decimal): boolean => !(Math.abs(value.toNumber()) <= Number.MAX_SAFE_INTEGER);

/** Extends `isNaN`, `isFinite` and `parseFloat` to accept large numbers. */
export function installLargeNumberSupport(global: Global): void {
  const guarded = (name: 'isNaN' | 'isFinite' | 'parseFloat', ofLarge: (value: LargeNumber) => unknown): void => {
    const standard = global[name] as (value: unknown) => unknown;
    define(global, { [name]: (value: unknown) => (value instanceof LargeNumber ? ofLarge(value) : standard(value)) });
  };
  guarded('isNaN', () => false);
  guarded('isFinite', () => true);
  guarded('parseFloat', (value) => value);
}

const unboxed = (value: unknown): unknown => (isBoxedPrimitive(value) ? (value as object).valueOf() : value);

/** Compares a large number with another value. Returns -1, 0 or 1, or NaN if the other value is not a number. */
function compareLarge(large: LargeNumber, other: unknown): number {
  const plain = unboxed(other);
  if (plain instanceof LargeNumber) return large.decimal.compare(plain.decimal);
  const exact = typeof plain === 'string' ? Decimal.parse(plain.trim()) : undefined;
  if (exact) return large.decimal.compare(exact);
  const difference = large.decimal.toNumber() - Number(other);
  // The other number has been rounded, so if the doubles are equal the order is unknown, and `valueOf` throws.
  return difference === 0 ? large.valueOf() : Math.sign(difference);
}

/** The operators for a row that has a large number. They work wherever no digit would be lost. */
export const exactOperators = {
  /** `test` is the script's own comparison. As in Rhino, `==` compares two objects by identity. */
  compare(a: unknown, b: unknown, test: (a: unknown, b: unknown) => boolean, isEquality: boolean): boolean {
    if (isEquality && [a, b].every((each) => typeof each === 'object' || each === undefined)) return test(a, b);
    if (a instanceof LargeNumber) return test(compareLarge(a, b), 0);
    return b instanceof LargeNumber ? test(0, compareLarge(b, a)) : test(a, b);
  },
  plus(a: unknown, b: unknown): unknown {
    if (a instanceof LargeNumber && typeof unboxed(b) === 'string') return a.toString() + String(b);
    if (b instanceof LargeNumber && typeof unboxed(a) === 'string') return String(a) + b.toString();
    return (a as string) + (b as string);
  },
};
