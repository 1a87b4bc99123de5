import type { Step } from '../../../sdk/index.js';
import type { Row } from '../../../values/value.js';

/** Puts rows until a batch is full, and tells whether it stopped there. */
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

/** As `step.send`, for the rows of one group among many: it gives a promise to await only if a batch fills up. */
export function putRows(step: Step, rows: Iterable<Row>): Promise<void> | undefined {
  const iterator = rows[Symbol.iterator]();
  return putBatch(step, iterator) ? putRest(step, iterator) : undefined;
}

/** A handler of batches that puts out any number of rows for each row. */
export function expanding(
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
