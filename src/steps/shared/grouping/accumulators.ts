import { isNull } from '../../../values/convert.js';
import { Decimal } from '../../../values/decimal.js';
import { POWERS_OF_TEN } from '../../../values/digits.js';
import type { Value } from '../../../values/value.js';

/** BigNumbers whose units are numbers, with NaN for null. */
export interface Decimals {
  units: Float64Array;
  scales: Int32Array;
}

/** Computes one aggregate for each of some groups, which are numbered from 0 as they appear. */
export interface Aggregator {
  /** The memory that it takes for each group, where that is known. */
  readonly groupBytes?: number;
  add(group: number, value: Value): void;
  /** A quicker way to add many values, where each is a number, or NaN for null. */
  addNumbers?(groups: Int32Array, values: Float64Array): void;
  /** The same for BigNumbers. */
  addDecimals?(groups: Int32Array, values: Decimals): void;
  result(group: number): Value;
  /** A quicker way to the results of many groups, with NaN where `result` must be asked. */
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

/** A number for each group, 0 at first. */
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

/** Keeps one value for each group: its first, and then what `next` makes of the one held and each further one. */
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
 * A fold that holds numbers unboxed, and knows its result for two of them. With many groups, waiting for memory is
 * most of the work, and a loop this short lets the waits overlap.
 */
export class NumberFold implements Aggregator {
  readonly groupBytes = 8;
  /** NaN where the group is new, or its value is among the others. */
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
    const next =
      operation === 'sum' ? held + value : operation === 'min' ? Math.min(held, value) : Math.max(held, value);
    if (!(Math.abs(next) <= Number.MAX_SAFE_INTEGER)) return false;
    this.#numbers[group] = next;
    return true;
  }

  #addAny(group: number, value: Value): void {
    const next = group < this.#size ? this.next(this.result(group), value) : value;
    if (group === this.#size && this.#size++ === this.#numbers.length) this.#numbers = grown(this.#numbers, group);
    this.#numbers[group] = typeof next === 'number' ? next : NaN;
    if (Number.isNaN(this.#numbers[group])) this.#others[group] = next;
  }
}

/** Adds up amounts in place, at the largest scale so far, for as long as that is exact. */
export class DecimalSum implements Aggregator {
  readonly groupBytes = 16;
  /** For each group, side by side: its units, and its scale plus one, or 0 while it has none. */
  #sums = new Float64Array(2);
  /** What did not fit. */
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
