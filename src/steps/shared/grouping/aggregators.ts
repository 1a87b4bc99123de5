import type { Storage } from '../../../io/spill/budget.js';
import { keyOf } from '../../../io/spill/records.js';
import { RowMap } from '../../../io/spill/row-map.js';
import { RowSorter } from '../../../io/spill/row-sorter.js';
import { isNull } from '../../../values/convert.js';
import { fullQuotient, withoutZeroFraction } from '../../../values/decimal-results.js';
import { Decimal } from '../../../values/decimal.js';
import { field, type Field } from '../../../values/field.js';
import { addLongs, divideLongs } from '../../../values/long.js';
import type { Long, ValueType } from '../../../values/value.js';
import { Count, DecimalSum, Fold, NumberFold, Numbers, type Aggregator } from './accumulators.js';
import { columnsOf, withoutSortMarks } from '../rows/columns.js';

export function sum(type: ValueType): DecimalSum | NumberFold {
  if (type === 'BigNumber') return new DecimalSum();
  return new NumberFold('sum', (held, value) => {
    if (held === null || value === null) return held ?? value;
    return type === 'Integer' ? addLongs(held as Long, value as Long) : (held as number) + (value as number);
  });
}

/** The average has the values' own type, so that of Integers is truncated toward zero. */
export function average(type: ValueType): Aggregator {
  const sums = sum(type);
  const counts = new Count(false);
  return {
    groupBytes: sums.groupBytes + counts.groupBytes,
    add(group, value) {
      sums.add(group, value);
      counts.add(group, value);
    },
    // A column that holds only nulls arrives as numbers, whatever its type.
    addNumbers(groups, values) {
      if (sums instanceof NumberFold) sums.addNumbers(groups, values);
      counts.addNumbers(groups, values);
    },
    addDecimals(groups, values) {
      if (sums instanceof DecimalSum) sums.addDecimals(groups, values);
      counts.addNumbers(groups, values.units);
    },
    result(group) {
      const total = sums.result(group);
      const count = counts.result(group);
      if (total === null) return null;
      if (total instanceof Decimal) return withoutZeroFraction(fullQuotient(total, new Decimal(count, 0)));
      return type === 'Integer' ? divideLongs(total as Long, count) : (total as number) / count;
    },
    clear() {
      sums.clear();
      counts.clear();
    },
  };
}

/** Uses Welford's method, as Kettle does. */
export function standardDeviation(ofSample: boolean): Aggregator {
  const counts = new Numbers();
  const means = new Numbers();
  const squares = new Numbers();
  const correction = ofSample ? 1 : 0;
  return {
    groupBytes: 24,
    add(group, value) {
      if (typeof value !== 'number') return;
      const distance = value - means.get(group);
      const mean = means.add(group, distance / counts.add(group, 1));
      squares.add(group, distance * (value - mean));
    },
    result: (group) => (counts.get(group) ? Math.sqrt(squares.get(group) / (counts.get(group) - correction)) : null),
    clear: () => [counts, means, squares].forEach((numbers) => numbers.clear()),
  };
}

const groupField = field('group', 'Integer');

export function countDistinct(subject: Field, storage: Storage, resultIfEmpty: 0 | null): Aggregator {
  const seen = new RowMap(storage, keyOf(columnsOf([groupField, withoutSortMarks(subject)])));
  const counts = new Numbers();
  return {
    add(group, value) {
      if (!isNull(value) && seen.add([group, value])) counts.add(group, 1);
    },
    result: (group) => counts.get(group) || resultIfEmpty,
    clear() {
      seen.clear();
      counts.clear();
    },
  };
}

/** Finds the number at a rank among a group's sorted numbers. Ranks start at 1, and a fractional rank is interpolated. */
export function ranked(
  rankAmong: (count: number) => number,
  storage: Storage,
  resultIfEmpty: number | null,
): Aggregator {
  const sorter = new RowSorter(storage, columnsOf([groupField, field('value', 'Number')]));
  const counts = new Numbers();
  const results = new Numbers();
  let hasResults = true;

  function findResults(): void {
    let current = -1;
    let seen = 0;
    let rank = 0;
    let lower = 0;
    for (const [group, value] of sorter.drain() as Iterable<number[]>) {
      if (group !== current) {
        const count = counts.get(group);
        current = group;
        seen = 0;
        rank = Math.min(Math.max(rankAmong(count), 1), count);
      }
      if (++seen === Math.ceil(rank)) results.add(group, seen === rank ? value : lower + (rank % 1) * (value - lower));
      lower = value;
    }
    hasResults = true;
  }

  return {
    add(group, value) {
      if (value === null || Number.isNaN(value)) return;
      sorter.add([group, value]);
      counts.add(group, 1);
      hasResults = false;
    },
    result(group) {
      if (!hasResults) findResults();
      return counts.get(group) ? results.get(group) : resultIfEmpty;
    },
    clear() {
      counts.clear();
      results.clear();
    },
  };
}

/** No separator follows an empty start, and nulls are skipped. */
export const concatenation = (separator: string): Aggregator =>
  new Fold((held, value) => {
    if (value === null) return held;
    return held ? `${held as string}${separator}${value as string}` : value;
  });
