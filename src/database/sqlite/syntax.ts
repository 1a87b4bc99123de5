import { standardTransactions, type TransactionSql } from '../dialect.js';
import { standardSyntax, type SqlSyntax } from '../sql/sql-text.js';

export const syntax: SqlSyntax = { ...standardSyntax, quoted: /'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]/ };

export const transactionSql: TransactionSql = {
  ...standardTransactions,
  begin: 'BEGIN IMMEDIATE',
  readOnly: { before: ['PRAGMA query_only = ON'] },
};
