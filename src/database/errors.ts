export class DatabaseError extends Error {
  /** Unless the `statement` is at fault, earlier work may be gone too, so no error hop may take the row. */
  constructor(
    message: string,
    readonly kind: 'statement' | 'deadlock' | 'fatal' = 'statement',
  ) {
    super(message);
  }
}

export const connectionLost = (reason: string): DatabaseError =>
  new DatabaseError(`The connection to the database was lost: ${reason}`, 'fatal');

/** Whether an error is one that no single row is to blame for. */
export const isFatal = (error: unknown): boolean => error instanceof DatabaseError && error.kind !== 'statement';

/** Resolves to undefined if the server refuses a statement of `work`. Any other error is thrown. */
export const unlessRefused = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error: unknown) => {
    if (isFatal(error) || !(error instanceof DatabaseError)) throw error;
    return undefined;
  });
