import { Layout } from '../../../values/layout.js';
import type { Row, Value } from '../../../values/value.js';

export const joinedLayout = (layouts: readonly Layout[]): Layout =>
  Layout.empty.add(...layouts.flatMap(({ fields }) => fields));

/** A new row with the values of two. It is several times quicker than `concat`. */
export function joined(left: Row, right: Row): Row {
  const row: Row = new Array<Value>(left.length + right.length);
  for (let i = 0; i < left.length; i++) row[i] = left[i];
  for (let i = 0; i < right.length; i++) row[left.length + i] = right[i];
  return row;
}

/** Every left row joined to every right one, the right ones varying fastest. */
export function* pairs(lefts: Iterable<Row>, rights: Iterable<Row>): Generator<Row> {
  for (const left of lefts) for (const right of rights) yield joined(left, right);
}
