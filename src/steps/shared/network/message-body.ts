import { materialized } from '../../../values/field.js';
import { nativeFormatter } from '../../../values/java-text.js';
import type { Column } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';

/** Reads a field as Java's text of its value, which uses no mask. Null is ''. */
export function nativeTextReader(column: Column): (row: Row) => string {
  const read = column.reader();
  const format = nativeFormatter(materialized(column.field));
  return (row) => format(read(row)) ?? '';
}

/** Reads the body of a message: a Binary field's bytes, or the UTF-8 of any other field's text. */
export function bodyReader(column: Column): (row: Row) => Buffer {
  const read = column.field.type === 'Binary' ? column.readerAs('Binary') : nativeTextReader(column);
  return (row) => Buffer.from(read(row) ?? '');
}
