import { standardTransactions, type TransactionSql } from '../dialect.js';
import { DatabaseError } from '../errors.js';
import { standardSyntax, withoutLeadingComments, type SqlSyntax } from '../sql/sql-text.js';

export const syntax: SqlSyntax = {
  ...standardSyntax,
  quoted: /\b[nN]?[qQ]'(?:\[[^]*?\]|\{[^]*?\}|\([^]*?\)|<[^]*?>|![^]*?!|#[^]*?#)'|'[^']*'|"[^"]*"/,
};

const begin = 'SET TRANSACTION READ WRITE';
const rollback = 'ROLLBACK /* samovar */';

/** The session knows these by their text, and stops committing each statement between them. */
export const transactionSql: TransactionSql = {
  ...standardTransactions,
  begin,
  commit: 'COMMIT /* samovar */',
  rollback,
  releaseSavepoint: undefined,
  lockTable: (table) => `LOCK TABLE ${table} IN EXCLUSIVE MODE`,
  readOnly: {
    before: [begin],
    after: { keeping: rollback, undoing: rollback },
    // DDL commits itself, even in a read-only transaction. The server takes one statement, and lets no query write.
    confine(statement) {
      if (/^[\s(]*(select|with)\b/i.test(withoutLeadingComments(statement.sql, syntax))) return statement;
      throw new DatabaseError('On Oracle, a connection that may not write runs only queries.');
    },
  },
};
