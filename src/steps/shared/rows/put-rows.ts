import type { Step } from '../../../sdk/index.js';
import type { Row } from '../../../values/value.js';

/** Puts rows until a batch is full or they run out. Returns true if the batch is full. */
function putBatch(step: Step, rows: Iterator<Row>): boolean {
  for (let next = rows.next(); !next.done; next = rows.next()) {
    step.put(next.value);
    if (step.isFull) return true;
  }
  return false;
}

async function putRest(step: Step, rows: Iterator<Row>): Promise<void> {
  do await step.flush();
  while (putBatch(step, rows));
}

/** Like `step.send`, but it returns a promise only if a batch fills up. That saves an `await` for each small group. */
export function putRows(step: Step, rows: Iterable<Row>): Promise<void> | undefined {
  const iterator = rows[Symbol.iterator]();
  return putBatch(step, iterator) ? putRest(step, iterator) : undefined;
}

/** Makes a batch handler that outputs any number of rows for each input row. */
export function expandRows(
  step: Step,
  rowsFor: (row: Row) => Iterable<Row> | undefined,
): (rows: Row[]) => Promise<void> {
  return async (rows) => {
    for (step.rowIndex = 0; step.rowIndex < rows.length; step.rowIndex++) {
      const made = rowsFor(rows[step.rowIndex]);
      const sending = made && putRows(step, made);
      if (sending) await sending;
    }
    step.rowIndex = -1;
  };
}
