export class DatabaseError extends Error {
  /** If `kind` is not 'statement', earlier work may be lost too, so the row must not take an error hop. */
  constructor(
    message: string,
    readonly kind: 'statement' | 'deadlock' | 'fatal' = 'statement',
    /** The server's SQLSTATE, where the driver gives it. */
    readonly state = '',
  ) {
    super(message);
  }
}

export const connectionLost = (reason: string): DatabaseError =>
  new DatabaseError(`The connection to the database was lost: ${reason}`, 'fatal');

/** Whether an error concerns the connection or the transaction, and not just one row. */
export const isFatal = (error: unknown): boolean => error instanceof DatabaseError && error.kind !== 'statement';

/** Whether the server has refused one statement, and the session can go on. */
export const isRefusal = (error: unknown): boolean => error instanceof DatabaseError && error.kind === 'statement';

/** Resolves to undefined if the server refuses a statement of `work`. Any other error is thrown. */
export const unlessRefused = <T>(work: Promise<T>): Promise<T | undefined> =>
  work.catch((error: unknown) => {
    if (!isRefusal(error)) throw error;
    return undefined;
  });
