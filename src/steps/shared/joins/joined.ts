import { joined, Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';

export const joinedLayout = (layouts: readonly Layout[]): Layout =>
  Layout.empty.add(...layouts.flatMap(({ fields }) => fields));

/** Joins every left row to every right row. The right row changes fastest. */
export function* pairs(lefts: Iterable<Row>, rights: Iterable<Row>): Generator<Row> {
  for (const left of lefts) for (const right of rights) yield joined(left, right);
}
