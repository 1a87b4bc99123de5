import { withDatabase, type Database } from './database.js';

/** The ids of the sessions whose locks a connection waits for. There are none if the server will not tell this user. */
export async function holdersOfLocks(
  { connection, dialect, session }: Database,
  signal: AbortSignal,
): Promise<number[]> {
  const sql = dialect.transactionSql.lockWaits;
  const waits = sql ? await withDatabase(connection, { signal }, (other) => other.queryTexts(sql)).catch(() => []) : [];
  return waits.filter(([waiter]) => Number(waiter) === session.id).map(([, holder]) => Number(holder));
}
