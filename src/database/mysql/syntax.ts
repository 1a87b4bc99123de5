import { standardTransactions, type TransactionSql } from '../dialect.js';
import type { SqlSyntax } from '../sql/sql-text.js';

export const syntax: SqlSyntax = {
  // The server runs what is in a comment that starts with ! or +.
  quoted: /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"|`[^`]*`|\/\*M?[!+][^]*?\*\//,
  comment: /(?:--|#)[^\r\n]*|\/\*(?!M?[!+])[^]*?\*\//,
};

/** Under NO_BACKSLASH_ESCAPES. */
export const plainSyntax: SqlSyntax = { ...syntax, quoted: /'[^']*'|"[^"]*"|`[^`]*`|\/\*M?[!+][^]*?\*\// };

export const transactionSql: TransactionSql = {
  ...standardTransactions,
  // Under sql_mode=ORACLE, BEGIN starts a block.
  begin: 'START TRANSACTION',
  // A savepoint replaces the last one of its name.
  releaseSavepoint: undefined,
  resume: 'SET autocommit = 0',
  lockWaits: 'SELECT waiting_pid, blocking_pid FROM sys.innodb_lock_waits',
  lockTable: (table) => `LOCK TABLES ${table} WRITE`,
  readOnly: {
    before: ['SET SESSION TRANSACTION READ ONLY', 'START TRANSACTION READ ONLY'],
    after: { commit: 'COMMIT', rollback: 'ROLLBACK' },
    options: { allowMultiQueries: 'false' },
  },
};

const ESCAPES: Record<string, string> = { 0: '\0', b: '\b', n: '\n', r: '\r', t: '\t', Z: '\x1a' };

/** A text with its backslash escapes read as MySQL reads them. */
export const unescaped = (text: string): string =>
  text.replace(/\\([^])/g, (_, letter: string) => ESCAPES[letter] ?? letter);
