import { onlyQueries } from '../connection/read-only.js';
import { standardTransactions, type TransactionSql } from '../dialect.js';
import { standardSyntax } from '../sql/sql-text.js';

export const syntax = standardSyntax;

export const beginReadOnly = 'SET TRANSACTION READ ONLY';

/** The session recognises the statements that begin and end a transaction, and calls the driver instead. */
export const transactionSql: TransactionSql = {
  ...standardTransactions,
  begin: 'SET TRANSACTION',
  resume: 'SET TRANSACTION',
  readOnly: {
    before: [beginReadOnly],
    after: { commit: 'COMMIT', rollback: 'ROLLBACK' },
    restrict: onlyQueries(syntax),
  },
};
