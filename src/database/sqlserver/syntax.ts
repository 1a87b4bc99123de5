import type { TransactionSql } from '../dialect.js';
import { standardSyntax, type SqlSyntax } from '../sql/sql-text.js';

export const syntax: SqlSyntax = { ...standardSyntax, quoted: /'[^']*'|"[^"]*"|\[(?:[^\]]|\]\])*\]/ };

export const transactionSql: TransactionSql = {
  begin: 'BEGIN TRANSACTION',
  commit: 'COMMIT TRANSACTION',
  rollback: 'IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION',
  savepoint: 'SAVE TRANSACTION samovar',
  rollbackToSavepoint: 'ROLLBACK TRANSACTION samovar',
  lockTable: (table) => `SELECT TOP 1 1 FROM ${table} WITH (TABLOCKX, HOLDLOCK)`,
  // The server has no read-only transaction, so it undoes the work. A COMMIT in the SQL ends only an inner level.
  readOnly: {
    before: ['WHILE @@TRANCOUNT < 100 BEGIN TRANSACTION'],
    after: { commit: 'IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION', rollback: 'IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION' },
  },
};
