import { Batcher } from '../../../database/batch/batcher.js';
import type { PackedInsert } from '../../../database/batch/packed-insert.js';
import type { Decision, Task } from '../../../database/batch/task.js';
import type { Database } from '../../../database/database.js';
import { commitsEachRow } from '../../../database/dialect.js';
import { isRefusal } from '../../../database/errors.js';
import { tuning } from '../../../io/tuning.js';
import type { BatchRules, PacedBatches, Processor, Step } from '../../../sdk/index.js';
import type { Row } from '../../../values/value.js';
import { CommitReport } from './commit-report.js';

/** A task may be given as a function that makes it. If the server refuses that, as for a missing table, each row fails. */
type Perform = (task: Task | (() => Promise<Task>), rows: readonly Row[]) => Promise<void>;

/** `batch` gets only those of the packed rows that cannot be loaded as they are. The others count as output. */
interface Packing {
  insert: PackedInsert;
  prepare: Parameters<PackedInsert['pack']>[1];
}

export interface TableWork extends Pick<BatchRules, 'ignoresPace'> {
  /** With a size below 1, each write is committed. */
  commitSize: number;
  /** Whether Kettle would hold the writes back until a commit is due. */
  isBatchMode?: boolean;
  batchRows?: number;
  /** Takes a row that failed, or throws. Without it, any failure fails the step. */
  fail?: ((row: Row, error: unknown) => void) | undefined;
  /** Whether `fail` may return although there is no error hop. */
  ignoresFailures?: boolean;
  committed?: () => void;
  /** Called when the first rows have come. If no row is passed on or rejected, it may have the rows packed. */
  begin?(readOn: () => void): Promise<Packing | undefined>;
  /**
   * Does a batch of rows, either through `perform` or with its own statements. In the second case, it must update
   * `report`.
   */
  batch(rows: Row[], perform: Perform, report: CommitReport): Promise<void>;
  end?(): void | Promise<void>;
}

/**
 * A `batch` for a step with one task. The task is made when the first rows come, since its table may not exist before.
 */
export function oneTask(make: () => Promise<Task>): TableWork['batch'] {
  let task: Task | undefined;
  return (rows, perform) => perform(task ?? (async () => (task = await make())), rows);
}

/** If every row is written, such a batch ends at a commit. The rows after one would need statements of their own. */
const inWholeCommits = (rows: number, commitSize: number): number =>
  commitSize > 1 && commitSize < rows ? rows - (rows % commitSize) : rows;

export function tableWork(step: Step, database: Database, work: TableWork): Processor {
  const batchRows = inWholeCommits(work.batchRows ?? tuning.databaseBatchRows, work.commitSize);
  const report = new CommitReport(step, database);
  const advised = new Set<string>();
  const survivesFailures = (step.hasErrorHop && !!work.fail) || !!work.ignoresFailures;
  const batcher = new Batcher(database, {
    batchRows,
    commitSize: commitsEachRow(database.dialect, survivesFailures) ? 1 : Math.max(work.commitSize, 1),
    survivesFailures,
    fail,
    committed() {
      report.committed();
      work.committed?.();
    },
    pause: () => step.deliver(),
  });

  let lastTask: Task | undefined;

  step.commitsWith(database, () => batcher.commit());

  function fail(row: Row, error: unknown): void {
    step.setCurrentRow(row);
    if (!work.fail) throw error;
    const { output } = step.counters;
    work.fail(row, error);
    report.ignored += step.counters.output - output;
    step.rowIndex = -1;
  }

  async function performNew(make: () => Promise<Task>, rows: readonly Row[]): Promise<void> {
    const task = await make().catch((error: unknown) => {
      if (!step.hasErrorHop || !isRefusal(error)) throw error;
      for (const row of rows) fail(row, error);
    });
    if (task) await perform(task, rows);
  }

  function perform(task: Parameters<Perform>[0], rows: readonly Row[]): Promise<void> {
    if (typeof task === 'function') return performNew(task, rows);
    lastTask = task;
    for (const { table } of task.writes) {
      report.isDue = true;
      const advice = table.facts?.advice;
      if (!advice || advised.has(advice)) continue;
      step.log.basic(advice);
      advised.add(advice);
    }
    return batcher.perform(task, rows);
  }

  /** Gives the rows that are left to do. */
  async function load({ insert }: Packing, rows: Row[]): Promise<Row[]> {
    report.isDue = true;
    const done = await batcher.load(insert, rows, (count) => {
      step.counters.output += count;
      step.counters.written += count;
    });
    insert.unpack(rows, done);
    return rows.slice(done);
  }

  return {
    async run() {
      const packing = work.begin && (await step.input.hasRows()) ? await work.begin(() => batches.readOn()) : undefined;
      const pack = packing && ((rows: Row[]) => packing.insert.pack(rows, packing.prepare));
      const lookAhead = (rows: Row[]): void => lastTask && batcher.lookAhead(lastTask, rows);
      const groupSize = work.isBatchMode ? work.commitSize : undefined;
      const { ignoresPace } = work;
      const batches: PacedBatches = await step.pacedBatches({
        rows: pack ? tuning.packedBatchRows : batchRows,
        groupSize,
        commitSize: pack && work.commitSize,
        ignoresPace,
        pack,
        lookAhead,
      });
      await batches.forEach(async (rows, endsGroup) => {
        const left = packing ? await load(packing, rows) : rows;
        if (left.length) await work.batch(left, perform, report);
        if (endsGroup) await batcher.commit().then(() => step.deliver());
      });
      await work.end?.();
      await batcher.commit();
    },
  };
}

/**
 * Puts rows out. With `waits`, it holds them until they are committed, since later steps may look for them on other
 * connections.
 */
export function outletAfterCommit(step: Step, waits: boolean): { put(row: Row): void; committed: () => void } {
  const held: Row[] = [];
  return {
    put: waits && step.hasTargets ? (row) => held.push(row) : (row) => step.put(row),
    committed: () => held.splice(0).forEach((row) => step.put(row)),
  };
}

/** A decision's `finish` that adds to a counter, if any, and passes the row on. */
export const counting =
  (step: Step, counter?: 'output' | 'updated'): Decision['finish'] =>
  (row) => {
    if (counter) step.counters[counter]++;
    step.put(row);
  };
