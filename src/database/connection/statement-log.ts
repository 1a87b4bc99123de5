import type { Address } from './address.js';

/** The part of a step's or entry's log that a connection writes to. */
export interface DatabaseLog {
  shows(level: 'Detailed' | 'Debug'): boolean;
  detailed(text: string): void;
}

/** SQL that is made anew for each row would fill the log. */
const MAX_STATEMENTS = 100;

export const describeAddress = ({ kind, host, port, database, user }: Address): string =>
  /^(sqlite|duckdb|odbc)$/.test(kind) ? database : `${host}${port ? `:${port}` : ''}/${database} as ${user}`;

/** Cuts SQL off where a password may follow, so that it can be shown. */
export const withoutPassword = (sql: string): string => sql.replace(/(password|identified (by|with))\b.*/is, '$1 …');

/** Logs each different statement once at the level Detailed, and every statement at Debug. */
export function statementLogger(log: DatabaseLog | undefined): (sql: string) => void {
  if (!log?.shows('Detailed')) return () => undefined;
  const logged = new Set<string>();
  return (sql) => {
    const isNew = logged.size < MAX_STATEMENTS && !logged.has(sql);
    if (isNew) logged.add(sql);
    if (isNew || log.shows('Debug')) log.detailed(`SQL: ${withoutPassword(sql)}`);
  };
}
