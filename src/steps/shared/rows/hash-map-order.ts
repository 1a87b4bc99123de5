import { isNull } from '../../../values/convert.js';
import type { Field } from '../../../values/field.js';
import { javaHash } from '../../../values/hash.js';
import type { Row, Value } from '../../../values/value.js';
import { withoutSortMarks } from './columns.js';

/**
 * Gives the bucket of a hash in a Java HashMap with `size` keys. Such a map lists its keys by bucket, and within a bucket
 * in the order of insertion. Steps whose Kettle versions output a map's keys use this to keep the same order.
 */
export function bucketsFor(size: number, firstCapacity = 16): (hash: number) => number {
  let capacity = firstCapacity;
  while (size > capacity * 0.75) capacity *= 2;
  return (hash) => (hash ^ (hash >>> 16)) & (capacity - 1);
}

export function valueHasher(field: Field): (value: Value) => number {
  const plain = withoutSortMarks(field);
  return (value) => (isNull(value) ? 0 : javaHash(value, plain));
}

/** Gives Java's hash of an array that holds the first values of a row, one for each key field. */
export function rowHasher(keyFields: readonly Field[]): (row: Row) => number {
  const hashers = keyFields.map(valueHasher);
  return (row) => {
    let hash = 1;
    for (let i = 0; i < hashers.length; i++) hash = (31 * hash + hashers[i](row[i])) | 0;
    return hash;
  };
}
