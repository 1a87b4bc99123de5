import { converter, misplacedConverter } from './convert.js';
import { attempt } from './errors.js';
import { materialized, type Field } from './field.js';
import type { Layout } from './layout.js';
import { parser } from './parse.js';
import { SourceText } from './source-text.js';
import type { Row, Value } from './value.js';

/** Converts a value to the field at the same position. It gives undefined if the value can stay as it is. */
function converterFor(given: Field | undefined, wanted: Field): ((value: Value) => Value) | undefined {
  if (!given) return () => null;
  if (given.type === wanted.type && given.lazy?.mask === wanted.lazy?.mask) return undefined;
  const materialize = given.lazy ? converter(given.lazy, materialized(given)) : (value: Value): Value => value;
  if (given.type === wanted.type) return (value) => (value instanceof SourceText ? value : materialize(value));
  const retype = misplacedConverter(materialized(given), wanted);
  return (value) => retype(materialize(value));
}

/** Makes rows of one layout fit another by position, and converts lazy text. It gives undefined if they fit already. */
export function conformer(from: Layout, to: Layout): ((row: Row) => Row) | undefined {
  const changes = to.fields.flatMap((wanted, index) => {
    const convert = converterFor(from.fields.at(index), wanted);
    return convert ? [{ index, convert }] : [];
  });
  if (!changes.length && from.size === to.size) return undefined;
  return (row) => {
    for (const { index, convert } of changes) row[index] = convert(row[index]);
    if (row.length > to.size) row.length = to.size;
    return row;
  };
}

/** A copy of a row in which each `SourceText` has given way to its value. */
export function withValues(row: Row, { fields }: Layout): Row {
  return row.map((value, i) => {
    if (!(value instanceof SourceText)) return value;
    return fields[i].lazy ? value.toString() : (attempt(() => parser(fields[i])(value.toString())) ?? null);
  });
}
