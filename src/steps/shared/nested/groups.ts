import type { Row } from '../../../values/value.js';

export interface Grouping {
  /** Ends a group at so many rows, if above 0. */
  size?: number;
  /** Ends a group when a row comes this long after the group began, if above 0. */
  millis?: number;
  /** Whether a row starts a new group, given the one before it. */
  startsGroup?: (row: Row, before: Row) => boolean;
}

/** Cuts a stream into groups, none of them empty. */
export async function* groupsOf(
  batches: AsyncIterable<Row[]>,
  { size = 0, millis = 0, startsGroup }: Grouping,
): AsyncGenerator<Row[]> {
  let group: Row[] = [];
  let began = performance.now();
  function* cut(): Generator<Row[]> {
    yield group;
    group = [];
    began = performance.now();
  }
  for await (const rows of batches) {
    for (const row of rows) {
      const before = group.at(-1);
      if (before && (startsGroup?.(row, before) || (millis > 0 && performance.now() - began >= millis))) yield* cut();
      if (group.push(row) === size) yield* cut();
    }
  }
  if (group.length) yield group;
}
