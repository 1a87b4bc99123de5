import type { Found } from '../../../database/batch/lookup.js';
import type { Task } from '../../../database/batch/task.js';
import type { Slot } from '../../../database/batch/terms.js';
import { attempt } from '../../../values/errors.js';
import { nullRow, type Layout } from '../../../values/layout.js';
import { rowMaker } from '../../../values/unroll.js';
import type { Row } from '../../../values/value.js';

/** Makes a copy of a row with some values converted, if any of them is lazy. A bad text then fails that row alone. */
export function settlerOf(slots: readonly Slot[], input: Layout): ((row: Row) => Row) | undefined {
  const isLazy = input.fields.map(({ lazy }, at) => lazy && slots.some(({ index }) => index === at));
  if (!isLazy.some(Boolean)) return undefined;
  return rowMaker(input.columns.map((column, at) => (isLazy[at] ? column.reader() : (row: Row) => row[at])));
}

/**
 * Lets a task that was made for converted values take lazy rows, which pass on as they came. As in Kettle, a text is
 * converted only when it is needed: `keys` for the look-up, and then the values that `valuesOf` picks from its lists.
 */
export function settling(
  input: Layout,
  keys: readonly Slot[],
  valuesOf: (row: Row, found: Found) => readonly Slot[],
  task: Task,
): Task {
  if (!input.fields.some(({ lazy }) => lazy)) return task;
  const { lookup, identify } = task;
  const settlerFor = (slots: readonly Slot[]): ((row: Row) => Row) => settlerOf(slots, input) ?? ((row) => row);
  const settleKeys = settlerFor(keys);
  const settlers = new Map<readonly Slot[], (row: Row) => Row>();
  const keyless = nullRow(input.size);
  return {
    ...task,
    probe: lookup && ((row) => task.probe?.(settleKeys(row)) ?? settleKeys(row)),
    identify:
      typeof identify === 'function'
        ? (rows) => identify(rows.map((row) => attempt(() => settleKeys(row)) ?? keyless))
        : identify,
    decide(row, found) {
      const slots = valuesOf(row, found);
      let settle = settlers.get(slots);
      if (!settle) settlers.set(slots, (settle = settlerFor([...keys, ...slots])));
      const settled = settle(row);
      const decision = task.decide(settled, found);
      if (decision.values || !decision.writes.length) return decision;
      // A spread would cost as much as the conversions.
      return { writes: decision.writes, keepsPlace: decision.keepsPlace, finish: decision.finish, values: settled };
    },
  };
}
