import pg from 'pg';

/** What the options currentSchema and readOnly ask for. */
export interface Scope {
  path: string[];
  isReadOnly: boolean;
}

export const sessionScopeSql = ({ path, isReadOnly }: Scope): string =>
  [
    ...(path.length ? [`SET search_path = ${path.map(pg.escapeLiteral).join(', ')}`] : []),
    ...(isReadOnly ? ['SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY'] : []),
  ].join('; ');

/**
 * The SQL that applies a scope only to this client's work, on a connection that a pooler also lends to other clients.
 */
export interface PooledScope {
  /** Applies it to one transaction, explicit or not. */
  local: string;
  /** `enter` applies it to the server's session, and `leave` puts back what was there before. */
  enter: string;
  leave: string;
}

/** None of its statements gives a row. */
export function pooledScope({ path, isReadOnly }: Scope): PooledScope {
  const settings = (readOnlySwitch: string): string[][] => [
    ...(path.length ? [['search_path', pg.escapeLiteral(path.map(pg.escapeIdentifier).join(', '))]] : []),
    ...(isReadOnly ? [[readOnlySwitch, "'on'"]] : []),
  ];
  const setAll = (pairs: string[][], isLocal = false): string =>
    `SELECT WHERE concat(${pairs.map(([name, value]) => `set_config('${name}', ${value}, ${isLocal})`).join(', ')}) IS NULL`;
  const lasting = settings('default_transaction_read_only');
  const saved = lasting.map(([name]) => [`samovar.${name}`, `current_setting('${name}')`]);
  return {
    local: setAll(settings('transaction_read_only'), true),
    enter: setAll([...saved, ...lasting]),
    leave: setAll(lasting.map(([name]) => [name, `current_setting('samovar.${name}')`])),
  };
}

/** Whether SQL may refuse to run in a transaction, as VACUUM does, or may go on past the end of one. */
export const outlastsTransaction = (sql: string): boolean =>
  /^(vacuum|cluster|reindex|create|alter|drop|call|do)\b|;\s*(commit|rollback|end)\b[^;]*;\s*\S/i.test(sql);
