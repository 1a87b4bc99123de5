import type { Storage } from '../../../files/held/budget.js';
import { keyOf } from '../../../files/held/records.js';
import { RowMap } from '../../../files/held/row-map.js';
import { RowSorter } from '../../../files/held/row-sorter.js';
import { isNull } from '../../../values/convert.js';
import { Decimal } from '../../../values/decimal.js';
import { field, type Field } from '../../../values/field.js';
import { addLongs, divideLongs } from '../../../values/long.js';
import type { Long, Value, ValueType } from '../../../values/value.js';
import { columnsOf, unmarked } from './columns.js';

/** Computes one aggregate for each of some groups, which are numbered from 0 as they appear. */
export interface Aggregator {
  add(group: number, value: Value): void;
  result(group: number): Value;
  /** Forgets every group. */
  clear(): void;
}

/** A number for each group, 0 at first. */
class Numbers {
  #values = new Float64Array(1);

  get(group: number): number {
    return group < this.#values.length ? this.#values[group] : 0;
  }

  /** Adds to a group's number and gives the sum. */
  add(group: number, amount: number): number {
    if (group >= this.#values.length) this.#grow(2 * group);
    return (this.#values[group] += amount);
  }

  clear(): void {
    if (this.#values.length > 1) this.#values = new Float64Array(1);
    this.#values[0] = 0;
  }

  #grow(length: number): void {
    const values = new Float64Array(length);
    values.set(this.#values);
    this.#values = values;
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

export class Count implements Aggregator {
  readonly #counts = new Numbers();

  constructor(private readonly countsNulls: boolean) {}

  add(group: number, value: Value): void {
    if (this.countsNulls || !isNull(value)) this.#counts.add(group, 1);
  }

  result(group: number): number {
    return this.#counts.get(group);
  }

  clear(): void {
    this.#counts.clear();
  }
}

export function sum(type: ValueType): Aggregator {
  if (type === 'Number')
    return new Fold((held, value) =>
      held === null || value === null ? (held ?? value) : (held as number) + (value as number),
    );
  if (type === 'Integer')
    return new Fold((held, value) =>
      held === null || value === null ? (held ?? value) : addLongs(held as Long, value as Long),
    );
  return new Fold((held, value) => (held && value ? (held as Decimal).add(value as Decimal) : (held ?? value)));
}

function decimalMean(total: Decimal, count: number): Decimal {
  const divisor = new Decimal(count, 0);
  const mean = total.divideExactly(divisor) ?? total.divideToPrecision(divisor, 34, 'HALF_EVEN');
  const whole = mean.withScale(0, 'DOWN');
  return whole.compare(mean) ? mean : whole;
}

/** In the values' own type, so that the average of Integers is cut toward zero. */
export function average(type: ValueType): Aggregator {
  const [sums, counts] = [sum(type), new Count(false)];
  return {
    add(group, value) {
      sums.add(group, value);
      counts.add(group, value);
    },
    result(group) {
      const [total, count] = [sums.result(group), counts.result(group)];
      if (total === null) return null;
      if (total instanceof Decimal) return decimalMean(total, count);
      return type === 'Integer' ? divideLongs(total as Long, count) : (total as number) / count;
    },
    clear() {
      sums.clear();
      counts.clear();
    },
  };
}

/** By Welford's method, as in Kettle. */
export function standardDeviation(ofSample: boolean): Aggregator {
  const [counts, means, squares] = [new Numbers(), new Numbers(), new Numbers()];
  return {
    add(group, value) {
      if (typeof value !== 'number') return;
      const distance = value - means.get(group);
      const mean = means.add(group, distance / counts.add(group, 1));
      squares.add(group, distance * (value - mean));
    },
    result: (group) =>
      counts.get(group) ? Math.sqrt(squares.get(group) / (counts.get(group) - Number(ofSample))) : null,
    clear: () => [counts, means, squares].forEach((numbers) => numbers.clear()),
  };
}

const groupField = field('group', 'Integer');

export function countDistinct(subject: Field, storage: Storage, ofNone: 0 | null): Aggregator {
  const seen = new RowMap(storage, keyOf(columnsOf([groupField, unmarked(subject)])));
  const counts = new Numbers();
  return {
    add(group, value) {
      if (!isNull(value) && seen.add([group, value])) counts.add(group, 1);
    },
    result: (group) => counts.get(group) || ofNone,
    clear() {
      seen.clear();
      counts.clear();
    },
  };
}

/** The number at a rank among a group's sorted ones. Ranks start at 1, and a fraction lies between two numbers. */
export function ranked(rankAmong: (count: number) => number, storage: Storage, ofNone: number | null): Aggregator {
  const sorter = new RowSorter(storage, columnsOf([groupField, field('value', 'Number')]));
  const [counts, results] = [new Numbers(), new Numbers()];
  let isSettled = true;

  function settle(): void {
    let [current, seen, rank, lower] = [-1, 0, 0, 0];
    for (const [group, value] of sorter.drain() as Iterable<number[]>) {
      if (group !== current) {
        const count = counts.get(group);
        [current, seen, rank] = [group, 0, Math.min(Math.max(rankAmong(count), 1), count)];
      }
      if (++seen === Math.ceil(rank)) results.add(group, seen === rank ? value : lower + (rank % 1) * (value - lower));
      lower = value;
    }
    isSettled = true;
  }

  return {
    add(group, value) {
      if (value === null || Number.isNaN(value)) return;
      sorter.add([group, value]);
      counts.add(group, 1);
      isSettled = false;
    },
    result(group) {
      if (!isSettled) settle();
      return counts.get(group) ? results.get(group) : ofNone;
    },
    clear() {
      counts.clear();
      results.clear();
    },
  };
}

export const concatenation = (separator: string): Aggregator =>
  new Fold((held, value) =>
    held && value !== null ? `${held as string}${separator}${value as string}` : held || (value ?? held),
  );
