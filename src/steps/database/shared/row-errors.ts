import { isFatal, type Database } from '../../../database/database.js';
import { isStop } from '../../../engine/execution.js';
import type { StepCopy } from '../../../engine/step-copy.js';
import { messageOf } from '../../../model/errors.js';
import { ValueError, type Row } from '../../../values/value.js';

/** Sends a row down the error hop, if there is one and the row is to blame. Otherwise throws the error again. */
export function rejectRow(step: StepCopy, row: Row, error: unknown, code: string): void {
  if (!step.hasErrorHop || isFatal(error) || isStop(error)) throw error;
  step.reject(row, {
    description: messageOf(error),
    code,
    fields: error instanceof ValueError ? error.fieldName : undefined,
  });
}

/**
 * A `slowRow` handler for work in a database, in place of the step's `errorCode`: a failing row spoils no transaction,
 * and a lost connection fails the step. `handle` must leave the row as it is.
 */
export function databaseRows(
  step: StepCopy,
  database: Database,
  code: string,
  handle: (row: Row) => Promise<Row | undefined | void>,
): { slowRow(row: Row): Promise<Row | undefined | void> } {
  return {
    slowRow: (row) =>
      (step.hasErrorHop ? database.guarded(() => handle(row)) : handle(row)).catch((error: unknown) =>
        rejectRow(step, row, error, code),
      ),
  };
}
