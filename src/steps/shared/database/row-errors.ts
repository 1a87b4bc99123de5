import type { Database } from '../../../database/database.js';
import { isFatal } from '../../../database/errors.js';
import { isStop, type Step } from '../../../sdk/index.js';
import { messageOf } from '../../../values/errors.js';
import { ValueError, type Row } from '../../../values/value.js';

/** This is the only error for which Kettle names fields on the error hop. */
export class MissingKeyError extends ValueError {}

/** A row does not say which table it is for, or what to do with it. As in Kettle, that always fails the step. */
export class RowRoutingError extends Error {}

export const isRowError = (error: unknown): boolean =>
  !isFatal(error) && !isStop(error) && !(error instanceof RowRoutingError);

/**
 * Sends a row down the error hop, if there is one and the error concerns only that row. Otherwise it throws the error
 * again.
 */
export function rejectRow(step: Step, row: Row, error: unknown, code: string): void {
  if (!step.hasErrorHop || !isRowError(error)) throw error;
  step.reject(row, {
    description: messageOf(error),
    code,
    fields: error instanceof MissingKeyError ? error.fieldName : undefined,
  });
}

/**
 * A `slowRow` handler for work in a database, to use in place of `errorCode`. A failing row leaves the transaction
 * usable, and a lost connection fails the step. `handle` must not change the row.
 */
export function databaseRows(
  step: Step,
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
