import type { Database } from '../../../database/database.js';
import { Pipeliner, type PipelinedWork } from '../../../database/pipeline.js';
import type { Statement, StatementResult } from '../../../database/statement.js';
import { tuning } from '../../../io/tuning.js';
import { Stopped, type Pace, type Step } from '../../../sdk/index.js';
import type { Row } from '../../../values/value.js';
import { rejectRow } from './row-errors.js';

/**
 * A step's work for a row, in two forms. `alone` defines the result, and `statements` can be sent with those of other
 * rows.
 */
export interface RowStatements<Output> {
  /** The code of a row on the error hop. */
  code: string;
  alone(row: Row): Promise<Output>;
  /** Gives undefined if the row must be done alone. */
  statements(row: Row, previous: Row | undefined): readonly Statement[] | undefined;
  /** Makes the same from the results of `statements` as `alone` would give. */
  fromResults(row: Row, results: StatementResult[]): Output;
  /** Gives what `alone` would for each of some rows, by a faster way than `statements`. It changes nothing, and may decline. */
  combined?(rows: readonly Row[]): Promise<Output[] | undefined>;
  /** Whether the commits of the rows' statements may be merged, since those only change rows. */
  mayMergeCommits?(): boolean;
  /** Gives the error that `alone` would have thrown for the statement at index `place`. */
  explain?(error: unknown, row: Row, place: number): unknown;
  /** Puts out the row's results. */
  put(row: Row, output: Output): void | Promise<void>;
  /** Called before rows are sent. It gives the most rows that may be sent together. */
  prepare?(): Promise<number>;
  end?(): Promise<void>;
}

/** If the statements are slow, finished rows are passed on at this interval. */
const FLUSH_MILLIS = 20;
const MAX_COMBINED_ROWS = 1000;

/**
 * Runs each row's own statements in order. The outcome is the same as with a round trip for each, but many share one.
 */
export function rowStatements<Output>(
  step: Step,
  database: Database,
  work: RowStatements<Output>,
): { run(): Promise<void>; runOn(rows: Row[]): Promise<void> } {
  const pipeliner = new Pipeliner(database, tuning.databaseBatchRows, step.hasErrorHop);
  let pace: Pace = 'single';
  const alone = async (row: Row): Promise<Output> =>
    step.hasErrorHop ? database.guarded(() => work.alone(row)) : work.alone(row);

  function put(row: Row, output: Output): void | Promise<void> {
    return work.put(row, output) ?? (step.isFull ? step.deliver() : undefined);
  }

  const together = (rows: readonly Row[]): PipelinedWork => ({
    statements: (at) => work.statements(rows[at], rows[at - 1]),
    mayMergeCommits: () => pace === 'free' && !!work.mayMergeCommits?.(),
    finish(at, results) {
      let output: Output;
      try {
        step.rowIndex = at;
        output = work.fromResults(rows[at], results);
      } catch (error) {
        return rejectRow(step, rows[at], error, work.code);
      }
      return put(rows[at], output);
    },
    fail(at, error, place) {
      step.rowIndex = at;
      const row = rows[at];
      rejectRow(step, row, work.explain?.(error, row, place) ?? error, work.code);
    },
  });

  /** Gives the number of rows that it did. */
  async function combine(rows: readonly Row[], start: number, end: number): Promise<number> {
    if (!work.combined) return 0;
    const some = rows.slice(start, Math.min(end, start + Math.min(tuning.databaseBatchRows, MAX_COMBINED_ROWS)));
    const outputs = (some.length > 1 && (await work.combined(some))) || [];
    for (const [i, output] of outputs.entries()) {
      step.rowIndex = start + i;
      const waiting = put(some[i], output);
      if (waiting) await waiting;
    }
    return outputs.length;
  }

  async function batch(rows: Row[]): Promise<void> {
    const pipelined = together(rows);
    let flushedAt = performance.now();
    for (let at = 0; at < rows.length;) {
      if (step.signal.aborted) throw new Stopped();
      step.rowIndex = at;
      const row = rows[at];
      const maxRows = work.prepare ? await work.prepare() : Infinity;
      const end = Math.min(rows.length, at + maxRows);
      const done = (await combine(rows, at, end)) || (await pipeliner.perform(pipelined, at, end));
      if (!done)
        await alone(row).then(
          (output) => put(row, output),
          (error: unknown) => rejectRow(step, row, error, work.code),
        );
      at += done || 1;
      if (performance.now() - flushedAt < FLUSH_MILLIS) continue;
      await step.flush();
      flushedAt = performance.now();
    }
    step.rowIndex = -1;
  }

  return {
    runOn: batch,
    async run() {
      while (await step.input.hasRows()) {
        pace = await step.pace();
        await batch((await step.input.read(pace === 'single' ? 1 : Infinity)) ?? []);
        await step.deliver();
      }
      await work.end?.();
    },
  };
}
