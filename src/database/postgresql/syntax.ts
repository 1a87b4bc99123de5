import { standardTransactions, type TransactionSql } from '../dialect.js';
import { standardSyntax, type SqlSyntax } from '../sql/sql-text.js';

export const syntax: SqlSyntax = {
  quoted: /(?<![\w$])[eE]'(?:[^'\\]+|\\[^]|'')*(?:'|$)|'[^']*'|"[^"]*"/,
  comment: standardSyntax.comment,
  body: /(?<![\w$])\$(?<tag>[A-Za-z_]\w*|)\$[^]*?\$\k<tag>\$/,
};

/** With standard_conforming_strings off. */
export const escapingSyntax: SqlSyntax = { ...syntax, quoted: /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"]*"/ };

export const transactionSql = {
  ...standardTransactions,
  resume: 'BEGIN',
  lockWaits: 'SELECT pid, unnest(pg_blocking_pids(pid)) FROM pg_locks WHERE NOT granted',
  lockTable: (table) => `LOCK TABLE ${table} IN EXCLUSIVE MODE`,
  readOnly: {
    // After its first query, a transaction cannot be made writable.
    before: ['BEGIN READ ONLY; SELECT 1'],
    after: { commit: 'COMMIT', rollback: 'ROLLBACK' },
    // With a limit, it is sent as a prepared statement, which cannot hold a second statement.
    restrict: (statement) => ({ ...statement, limit: statement.limit || 2 ** 31 - 1 }),
  },
} satisfies TransactionSql;
