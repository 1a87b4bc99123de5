import { isNull } from '../../../values/convert.js';
import type { Field } from '../../../values/field.js';
import { javaHash } from '../../../values/hash.js';
import type { Row } from '../../../values/value.js';
import { unmarked } from './columns.js';

/** The bucket that a row's first values have as a key of a Java HashMap of some size, which lists its keys by bucket. */
export function hashMapBucket(keyFields: readonly Field[], size: number): (row: Row) => number {
  const fields = keyFields.map(unmarked);
  let capacity = 16;
  while (size > capacity * 0.75) capacity *= 2;
  return (row) => {
    let hash = 1;
    for (let i = 0; i < fields.length; i++) hash = (31 * hash + (isNull(row[i]) ? 0 : javaHash(row[i], fields[i]))) | 0;
    return (hash ^ (hash >>> 16)) & (capacity - 1);
  };
}
