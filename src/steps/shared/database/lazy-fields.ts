import type { Found } from '../../../database/batch/lookup.js';
import type { Task } from '../../../database/batch/task.js';
import type { Slot } from '../../../database/batch/terms.js';
import { attempt } from '../../../values/errors.js';
import { nullRow, type Layout } from '../../../values/layout.js';
import { rowMaker } from '../../../values/unroll.js';
import type { Row } from '../../../values/value.js';

/**
 * Makes a function that copies a row and converts some of its lazy values, so that a bad value fails only its row. It
 * gives undefined if none of them is lazy.
 */
export function materializerOf(slots: readonly Slot[], input: Layout): ((row: Row) => Row) | undefined {
  const isLazy = input.fields.map(({ lazy }, at) => lazy && slots.some(({ index }) => index === at));
  if (!isLazy.some(Boolean)) return undefined;
  return rowMaker(input.columns.map((column, at) => (isLazy[at] ? column.reader() : (row: Row) => row[at])));
}

/**
 * Lets a task take rows with lazy fields, which are passed on as they came. As in Kettle, a value is converted only
 * when it is needed: first the `keys` for the lookup, and then the values that `valuesOf` gives.
 */
export function withLazyFields(
  input: Layout,
  keys: readonly Slot[],
  valuesOf: (row: Row, found: Found) => readonly Slot[],
  task: Task,
): Task {
  if (!input.fields.some(({ lazy }) => lazy)) return task;
  const { lookup, identify } = task;
  const materializerFor = (slots: readonly Slot[]): ((row: Row) => Row) =>
    materializerOf(slots, input) ?? ((row) => row);
  const materializeKeys = materializerFor(keys);
  const materializers = new Map<readonly Slot[], (row: Row) => Row>();
  const keyless = nullRow(input.size);
  return {
    ...task,
    probe: lookup && ((row) => task.probe?.(materializeKeys(row)) ?? materializeKeys(row)),
    identify:
      typeof identify === 'function'
        ? (rows) => identify(rows.map((row) => attempt(() => materializeKeys(row)) ?? keyless))
        : identify,
    decide(row, found) {
      const slots = valuesOf(row, found);
      let materialize = materializers.get(slots);
      if (!materialize) {
        materialize = materializerFor([...keys, ...slots]);
        materializers.set(slots, materialize);
      }
      const materialized = materialize(row);
      const decision = task.decide(materialized, found);
      if (decision.values || !decision.writes.length) return decision;
      // A spread would take as long as the conversions.
      return {
        writes: decision.writes,
        keepsOrder: decision.keepsOrder,
        finish: decision.finish,
        values: materialized,
      };
    },
  };
}
