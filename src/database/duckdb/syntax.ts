import type { TransactionSql } from '../dialect.js';
import { onlyQueries } from '../connection/read-only.js';
import { syntax } from '../postgresql/syntax.js';

export { syntax };

export const transactionSql: TransactionSql = {
  begin: 'BEGIN',
  commit: 'COMMIT',
  rollback: 'ROLLBACK',
  // A read-only transaction would still let COPY write a file.
  readOnly: {
    before: ['BEGIN TRANSACTION READ ONLY'],
    after: { commit: 'COMMIT', rollback: 'ROLLBACK' },
    restrict: onlyQueries(syntax),
  },
};
