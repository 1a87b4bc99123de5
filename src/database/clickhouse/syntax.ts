import { onlyQueries } from '../connection/read-only.js';
import { noTransactions, type TransactionSql } from '../dialect.js';
import { standardSyntax, type SqlSyntax } from '../sql/sql-text.js';

export const syntax: SqlSyntax = {
  ...standardSyntax,
  quoted: /'[^'\\]*(?:\\[^][^'\\]*)*'|"[^"\\]*(?:\\[^][^"\\]*)*"|`[^`\\]*(?:\\[^][^`\\]*)*`/,
};

export const transactionSql: TransactionSql = {
  ...noTransactions,
  // At this level, the server lets a query change its settings, but not this one.
  readOnly: { before: [], options: { readonly: '2' }, restrict: onlyQueries(syntax) },
};
