import { isNull } from '../../../values/convert.js';
import { Decimal } from '../../../values/decimal.js';
import { POWERS_OF_TEN } from '../../../values/digits.js';
import type { Value } from '../../../values/value.js';

/** BigNumbers whose unscaled values fit in a double. NaN stands for null. */
export interface Decimals {
  units: Float64Array;
  scales: Int32Array;
}

/** Computes one aggregate for each of some groups, which are numbered from 0 as they appear. */
export interface Aggregator {
  /** The bytes of memory that it uses for each group, if that is known. */
  readonly groupBytes?: number;
  add(group: number, value: Value): void;
  /** A faster way to add many values that are all numbers. NaN stands for null. */
  addNumbers?(groups: Int32Array, values: Float64Array): void;
  /** The same for BigNumbers. */
  addDecimals?(groups: Int32Array, values: Decimals): void;
  result(group: number): Value;
  /** A faster way to get the results of many groups. Where it gives NaN, the caller must use `result`. */
  numbersOf?(groups: Int32Array): Float64Array;
  /** Forgets every group. */
  clear(): void;
}

function grown(values: Float64Array, group: number): Float64Array<ArrayBuffer> {
  const more = new Float64Array(2 * group);
  more.set(values);
  return more;
}

function picked(values: Float64Array, groups: Int32Array): Float64Array {
  const result = new Float64Array(groups.length);
  for (let i = 0; i < groups.length; i++) result[i] = groups[i] < values.length ? values[groups[i]] : NaN;
  return result;
}

/** A number for each group, which starts at 0. */
export class Numbers {
  #values = new Float64Array(1);

  get(group: number): number {
    return group < this.#values.length ? this.#values[group] : 0;
  }

  pick(groups: Int32Array): Float64Array {
    return picked(this.#values, groups);
  }

  /** Adds to a group's number and gives the sum. */
  add(group: number, amount: number): number {
    if (group >= this.#values.length) this.#values = grown(this.#values, group);
    return (this.#values[group] += amount);
  }

  clear(): void {
    if (this.#values.length > 1) this.#values = new Float64Array(1);
    this.#values[0] = 0;
  }
}

/** Keeps one value for each group. It starts as the group's first value, and `next` combines it with each later one. */
export class Fold implements Aggregator {
  #held: Value[] = [];

  constructor(private readonly next: (held: Value, value: Value) => Value) {}

  add(group: number, value: Value): void {
    const held = this.#held;
    if (group === held.length) held.push(value);
    else held[group] = this.next(held[group], value);
  }

  result(group: number): Value {
    return group < this.#held.length ? this.#held[group] : null;
  }

  clear(): void {
    this.#held = [];
  }
}

/**
 * A `Fold` that stores numbers in a typed array, and combines two numbers without calling `next`. With many groups, most
 * of the time is spent waiting for memory, and a short loop lets the CPU overlap those waits.
 */
export class NumberFold implements Aggregator {
  readonly groupBytes = 8;
  /** NaN if the group is new, or if its value is in `#others`. */
  #numbers = Float64Array.of(NaN);
  #others: Value[] = [];
  #size = 0;

  constructor(
    private readonly operation: 'sum' | 'min' | 'max',
    private readonly next: (held: Value, value: Value) => Value,
  ) {}

  add(group: number, value: Value): void {
    if (typeof value !== 'number' || !this.#addNumber(group, value)) this.#addAny(group, value);
  }

  addNumbers(groups: Int32Array, values: Float64Array): void {
    for (let i = 0; i < groups.length; i++)
      if (!this.#addNumber(groups[i], values[i])) this.#addAny(groups[i], Number.isNaN(values[i]) ? null : values[i]);
  }

  result(group: number): Value {
    if (group >= this.#size) return null;
    return Number.isNaN(this.#numbers[group]) ? this.#others[group] : this.#numbers[group];
  }

  numbersOf(groups: Int32Array): Float64Array {
    return picked(this.#numbers.subarray(0, this.#size), groups);
  }

  clear(): void {
    if (this.#numbers.length > 1) this.#numbers = new Float64Array(1);
    this.#numbers[0] = NaN;
    this.#others = [];
    this.#size = 0;
  }

  #addNumber(group: number, value: number): boolean {
    if (group >= this.#size) return false;
    const { operation } = this;
    const held = this.#numbers[group];
    let next: number;
    if (operation === 'sum') next = held + value;
    else if (operation === 'min') next = Math.min(held, value);
    else next = Math.max(held, value);
    if (!(Math.abs(next) <= Number.MAX_SAFE_INTEGER)) return false;
    this.#numbers[group] = next;
    return true;
  }

  #addAny(group: number, value: Value): void {
    const next = group < this.#size ? this.next(this.result(group), value) : value;
    if (group === this.#size) {
      if (this.#size === this.#numbers.length) this.#numbers = grown(this.#numbers, group);
      this.#size++;
    }
    this.#numbers[group] = typeof next === 'number' ? next : NaN;
    if (Number.isNaN(this.#numbers[group])) this.#others[group] = next;
  }
}

/** Sums BigNumbers in a typed array, at the largest scale seen so far, for as long as the sum stays exact. */
export class DecimalSum implements Aggregator {
  readonly groupBytes = 16;
  /** Two numbers for each group: its unscaled sum, and its scale plus one. The second is 0 until the group has a value. */
  #sums = new Float64Array(2);
  /** For each group, the sum of the values that did not fit in `#sums`. */
  #rests: (Decimal | undefined)[] = [];

  add(group: number, value: Value): void {
    if (value === null) return;
    const { units, scale } = value as Decimal;
    if (typeof units !== 'number' || !this.#addUnits(group, units, scale)) this.#addRest(group, value as Decimal);
  }

  addDecimals(groups: Int32Array, { units, scales }: Decimals): void {
    for (let i = 0; i < groups.length; i++)
      if (!Number.isNaN(units[i]) && !this.#addUnits(groups[i], units[i], scales[i]))
        this.#addRest(groups[i], new Decimal(units[i], scales[i]));
  }

  result(group: number): Value {
    const rest = this.#rests.at(group);
    if (!this.#sums.at(2 * group + 1)) return rest ?? null;
    const sum = new Decimal(this.#sums[2 * group], this.#sums[2 * group + 1] - 1);
    return rest?.add(sum) ?? sum;
  }

  clear(): void {
    if (this.#sums.length > 2) this.#sums = new Float64Array(2);
    this.#sums[0] = this.#sums[1] = 0;
    this.#rests = [];
  }

  #addUnits(group: number, units: number, scale: number): boolean {
    const at = 2 * group;
    if (at >= this.#sums.length) this.#sums = grown(this.#sums, at);
    const sums = this.#sums;
    const shift = scale + 1 - sums[at + 1];
    const held = shift > 0 ? sums[at] * POWERS_OF_TEN[shift] : sums[at];
    const added = shift < 0 ? units * POWERS_OF_TEN[-shift] : units;
    if (scale < 0 || !(Math.abs(held) + Math.abs(added) <= Number.MAX_SAFE_INTEGER)) return false;
    sums[at] = held + added;
    if (shift > 0) sums[at + 1] = scale + 1;
    return true;
  }

  #addRest(group: number, value: Decimal): void {
    this.#rests[group] = this.#rests[group]?.add(value) ?? value;
  }
}

export class Count implements Aggregator {
  readonly groupBytes = 8;
  readonly #counts = new Numbers();

  constructor(private readonly countsNulls: boolean) {}

  add(group: number, value: Value): void {
    if (this.countsNulls || !isNull(value)) this.#counts.add(group, 1);
  }

  addNumbers(groups: Int32Array, values: Float64Array): void {
    for (let i = 0; i < groups.length; i++)
      if (this.countsNulls || !Number.isNaN(values[i])) this.#counts.add(groups[i], 1);
  }

  result(group: number): number {
    return this.#counts.get(group);
  }

  numbersOf(groups: Int32Array): Float64Array {
    return this.#counts.pick(groups);
  }

  clear(): void {
    this.#counts.clear();
  }
}
