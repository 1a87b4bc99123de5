import { onlyQueries } from '../connection/read-only.js';
import type { TransactionSql } from '../dialect.js';
import type { SqlSyntax } from '../sql/sql-text.js';

/** Not every server has SQL for transactions. The session recognises these texts, and calls the driver instead. */
export const control = { begin: '{begin}', commit: '{commit}', rollback: '{rollback}' };

export const transactionSqlOf = (syntax: SqlSyntax, own?: TransactionSql): TransactionSql => ({
  ...own,
  ...control,
  // A driver stays in manual mode, whatever a user's statement does.
  resume: undefined,
  readOnly: {
    before: [control.begin],
    after: { commit: control.rollback, rollback: control.rollback },
    restrict: onlyQueries(syntax),
  },
});
