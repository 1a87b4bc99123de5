import { withDatabase, type Database } from './database.js';

/** The ids of the sessions whose locks a connection waits for. The list is empty if the user may not see them. */
export async function holdersOfLocks(
  { connection, dialect, session }: Database,
  signal: AbortSignal,
): Promise<number[]> {
  const sql = dialect.transactionSql.lockWaits;
  const waits = sql ? await withDatabase(connection, { signal }, (other) => other.queryTexts(sql)).catch(() => []) : [];
  return waits.filter(([waiter]) => Number(waiter) === session.id).map(([, holder]) => Number(holder));
}
