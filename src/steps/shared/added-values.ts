import type { Processor, Step } from '../../sdk/index.js';
import type { Row, Value } from '../../values/value.js';

/** Has `add` give each row its values, or make one row of them if no hop leads to the step. */
export function adding(step: Step, add: (row: Row) => Row): Processor {
  if (step.input.isConnected) return { row: add };
  step.counters.read++;
  return { run: () => step.send([add([])]) };
}

/** The same, with values that are made anew for each row. */
export const addingMade = (step: Step, makers: (() => Value)[]): Processor =>
  adding(step, (row) => {
    for (const make of makers) row.push(make());
    return row;
  });
