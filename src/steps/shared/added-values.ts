import type { Processor, Step } from '../../sdk/index.js';
import type { Row, Value } from '../../values/value.js';

/** Adds values to each input row with `add`. A step that has no input outputs one row with only those values. */
export function addValues(step: Step, add: (row: Row) => Row): Processor {
  if (step.input.isConnected) return { row: add };
  step.counters.read++;
  return { run: () => step.send([add([])]) };
}

/** As `addValues`, with a function for each value, which is called again for each row. */
export const addComputedValues = (step: Step, makers: (() => Value)[]): Processor =>
  addValues(step, (row) => {
    for (const make of makers) row.push(make());
    return row;
  });
