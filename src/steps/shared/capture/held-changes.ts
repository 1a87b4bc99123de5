import { DatabaseError, isFatal } from '../../../database/errors.js';
import type { Step } from '../../../sdk/index.js';
import { RowList } from '../../../io/spill/row-list.js';
import { tuning } from '../../../io/tuning.js';
import type { Row } from '../../../values/value.js';
import type { TableWork } from '../database/table-work.js';
import { storageOf } from '../rows/storage.js';
import type { KeyedTarget } from '../replaced-rows.js';
import { batchesOf } from './batches.js';
import { updateTogether } from './swapped-values.js';

function stepsAfter(first: Step): Set<Step> {
  const found = new Set([first]);
  for (const step of found) for (const { hops } of step.routes) for (const { to } of hops) found.add(to);
  return found;
}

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
  const reached = stepsAfter(capture.step);
  if (!reached.has(step)) return work;
  const later = stepsAfter(step);
  const deleters = [...reached].filter((other) => other.definition.type === 'Delete' && !later.has(other));
  const storage = storageOf(step);
  let held = new RowList(storage);
  let isLastTry = false;
  let write: ((rows: Row[]) => Promise<void>) | undefined;

  /** Gives whether any row was taken. */
  async function writeHeld(): Promise<boolean> {
    const rows = held;
    held = new RowList(storage);
    for (const lot of batchesOf(rows, tuning.databaseBatchRows)) await write?.(lot);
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
      write = (lot) => work.batch(lot, perform, report);
      if (capture.hasDeletions && deleters.length) for (const row of rows) held.add(row);
      else await write(rows);
    },
    async end() {
      const isOver = ({ state }: Step): boolean => state !== 'waiting' && state !== 'running';
      await step.waitFor(
        () => !held.size || deleters.every(isOver),
        () => deleters,
      );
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
