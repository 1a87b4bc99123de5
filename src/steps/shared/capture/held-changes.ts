import { DatabaseError, isFatal } from '../../../database/errors.js';
import { RowList } from '../../../io/spill/row-list.js';
import { tuning } from '../../../io/tuning.js';
import { stepsBefore, type Step, type StepStatus } from '../../../sdk/index.js';
import type { Row } from '../../../values/value.js';
import type { TableWork } from '../database/table-work.js';
import type { KeyedTarget } from '../replaced-rows.js';
import { storageOf } from '../rows/storage.js';
import { batchesOf } from './batches.js';
import { updateTogether } from './swapped-values.js';

const feeds = (from: Step, to: StepStatus): boolean => stepsBefore(to).has(from.status);

/**
 * Lets Insert/Update apply changes that depend on each other, which come in no order that could suit them all. It writes
 * after the Delete steps beside it, and tries the rows that the table refuses again at the end.
 */
export function holdingChanges(
  capture: { step: Step; hasDeletions: boolean },
  step: Step,
  work: TableWork,
  target: () => KeyedTarget | undefined,
): TableWork {
  if (!feeds(capture.step, step.status)) return work;
  const deleters = step.run.steps.filter(
    (other) => other.node.type === 'Delete' && feeds(capture.step, other) && !feeds(step, other),
  );
  const storage = storageOf(step);
  let held = new RowList(storage);
  let isLastTry = false;
  let write: ((rows: Row[]) => Promise<void>) | undefined;

  /** Gives whether any row was taken. */
  async function writeHeld(): Promise<boolean> {
    const rows = held;
    held = new RowList(storage);
    for (const batch of batchesOf(rows, tuning.databaseBatchRows)) await write?.(batch);
    const { size } = rows;
    rows.clear();
    return held.size < size;
  }

  return {
    ...work,
    ignoresFailures: true,
    fail(row, error) {
      if (isLastTry || !(error instanceof DatabaseError) || isFatal(error)) work.fail?.(row, error);
      else held.add(row);
    },
    async batch(rows, perform, report) {
      write = (batch) => work.batch(batch, perform, report);
      if (capture.hasDeletions && deleters.length) for (const row of rows) held.add(row);
      else await write(rows);
    },
    async end() {
      if (held.size) await step.waitForSteps(deleters);
      await writeHeld();
      const written = target();
      if (held.size && written) step.counters.updated += await updateTogether(written, held);
      while (await writeHeld());
      isLastTry = true;
      await writeHeld();
      await work.end?.();
    },
  };
}
