import { onlyQueries } from '../connection/read-only.js';
import { standardTransactions, type TransactionSql } from '../dialect.js';
import { standardSyntax, type SqlSyntax } from '../sql/sql-text.js';

export const syntax: SqlSyntax = {
  ...standardSyntax,
  quoted: /\b[nN]?[qQ]'(?:\[[^]*?\]|\{[^]*?\}|\([^]*?\)|<[^]*?>|![^]*?!|#[^]*?#)'|'[^']*'|"[^"]*"/,
};

const begin = 'SET TRANSACTION READ WRITE';
const rollback = 'ROLLBACK /* samovar */';

/**
 * The session recognises these by their text, and does not auto-commit between `begin` and the end of the transaction.
 */
export const transactionSql: TransactionSql = {
  ...standardTransactions,
  begin,
  commit: 'COMMIT /* samovar */',
  rollback,
  releaseSavepoint: undefined,
  lockTable: (table) => `LOCK TABLE ${table} IN EXCLUSIVE MODE`,
  readOnly: {
    before: [begin],
    after: { commit: rollback, rollback: rollback },
    // DDL commits itself, even in a read-only transaction. The server takes one statement, and lets no query write.
    restrict: onlyQueries(syntax),
  },
};
