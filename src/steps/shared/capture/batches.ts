import type { Row } from '../../../values/value.js';

export function* batchesOf(rows: Iterable<Row>, size: number): Generator<Row[]> {
  let lot: Row[] = [];
  for (const row of rows) {
    if (lot.push(row) < size) continue;
    yield lot;
    lot = [];
  }
  if (lot.length) yield lot;
}
