import type { Database } from '../../../database/database.js';
import { Pipeliner, type Answer, type PipelinedWork } from '../../../database/pipeline.js';
import type { Statement } from '../../../database/statement.js';
import { Stopped, type Step } from '../../../sdk/index.js';
import { tuning } from '../../../io/tuning.js';
import type { Row } from '../../../values/value.js';
import { pacer } from './pace.js';
import { rejectRow } from './row-errors.js';

/** A step's work for a row, told twice: alone, which is the definition, and as statements that can go with others'. */
export interface RowStatements<Made> {
  /** The code of a row on the error hop. */
  code: string;
  alone(row: Row): Promise<Made>;
  /** Undefined if the row must go alone. */
  statements(row: Row, previous: Row | undefined): readonly Statement[] | undefined;
  /** Gives what `alone` would have. */
  answered(row: Row, answers: Answer[]): Made;
  /** The error as `alone` would have thrown it, for the statement in that place. */
  explain?(error: unknown, row: Row, place: number): unknown;
  /** Puts out the row's results. */
  put(row: Row, made: Made): void | Promise<void>;
  /** Called before rows are sent. Gives the most that may go together. */
  prepare?(): Promise<number>;
  end?(): Promise<void>;
}

/** Rows that are slow to come are handed on this often. */
const FLUSH_MILLIS = 20;

/** Runs each row's own statements, in order and with the outcome of one round trip each, but many to a round trip. */
export function rowStatements<Made>(
  step: Step,
  database: Database,
  work: RowStatements<Made>,
): { run(): Promise<void>; runOn(rows: Row[]): Promise<void> } {
  const pipeliner = new Pipeliner(database, tuning.databaseBatchRows, step.hasErrorHop);
  const alone = async (row: Row): Promise<Made> =>
    step.hasErrorHop ? database.guarded(() => work.alone(row)) : work.alone(row);

  function put(row: Row, made: Made): void | Promise<void> {
    return work.put(row, made) ?? (step.isFull ? step.deliver() : undefined);
  }

  const together = (rows: readonly Row[]): PipelinedWork => ({
    statements: (at) => work.statements(rows[at], rows[at - 1]),
    finish(at, answers) {
      let made: Made;
      try {
        made = work.answered(rows[(step.rowIndex = at)], answers);
      } catch (error) {
        return rejectRow(step, rows[at], error, work.code);
      }
      return put(rows[at], made);
    },
    fail(at, error, place) {
      const row = rows[(step.rowIndex = at)];
      rejectRow(step, row, work.explain?.(error, row, place) ?? error, work.code);
    },
  });

  async function batch(rows: Row[]): Promise<void> {
    const pipelined = together(rows);
    let flushedAt = performance.now();
    for (let at = 0; at < rows.length;) {
      if (step.signal.aborted) throw new Stopped();
      const row = rows[(step.rowIndex = at)];
      const most = work.prepare ? await work.prepare() : Infinity;
      const done = await pipeliner.perform(pipelined, at, Math.min(rows.length, at + most));
      if (!done)
        await alone(row).then(
          (made) => put(row, made),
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
      const pace = pacer(step);
      while (await step.input.hasRows()) {
        await batch((await step.input.read((await pace()) === 'single' ? 1 : Infinity)) ?? []);
        await step.deliver();
      }
      await work.end?.();
    },
  };
}
