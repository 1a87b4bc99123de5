import { mixedComparator, type Comparator } from './compare.js';
import { materialized } from './field.js';
import type { Column } from './layout.js';
import type { Row } from './value.js';

function columnComparator(left: Column, right: Column): Comparator<Row> {
  const compare = mixedComparator(materialized(left.field), materialized(right.field));
  if (left.field.lazy || right.field.lazy || left.field.type !== right.field.type) {
    const readLeft = left.reader();
    const readRight = right.reader();
    return (a, b) => compare(readLeft(a), readRight(b));
  }
  const i = left.index;
  const j = right.index;
  // Neighbouring rows often have the same key, so that is tested first.
  return (a, b) => (Object.is(a[i], b[j]) ? 0 : compare(a[i], b[j]));
}

/** Orders rows by some columns and their sort marks. `right` is needed if the second row has another layout. */
export function rowComparator(left: readonly Column[], right = left): Comparator<Row> {
  const comparators = left.map((column, i) => columnComparator(column, right[i]));
  if (comparators.length === 1) return comparators[0];
  return (a, b) => {
    let order = 0;
    for (let i = 0; !order && i < comparators.length; i++) order = comparators[i](a, b);
    return order;
  };
}
