import { isNull } from '../../../values/convert.js';
import type { Field } from '../../../values/field.js';
import { javaHash } from '../../../values/hash.js';
import type { Row, Value } from '../../../values/value.js';
import { unmarked } from './columns.js';

/** Java's HashMap lists its keys by bucket, then as they came. Steps that put out a map's keys keep that order. */
export function bucketsFor(size: number, firstCapacity = 16): (hash: number) => number {
  let capacity = firstCapacity;
  while (size > capacity * 0.75) capacity *= 2;
  return (hash) => (hash ^ (hash >>> 16)) & (capacity - 1);
}

export function valueHasher(field: Field): (value: Value) => number {
  const plain = unmarked(field);
  return (value) => (isNull(value) ? 0 : javaHash(value, plain));
}

/** The hash of a key that is an array: a row's first values. */
export function rowHasher(keyFields: readonly Field[]): (row: Row) => number {
  const hashers = keyFields.map(valueHasher);
  return (row) => {
    let hash = 1;
    for (let i = 0; i < hashers.length; i++) hash = (31 * hash + hashers[i](row[i])) | 0;
    return hash;
  };
}
