import { onlyQueries } from '../connection/read-only.js';
import { standardTransactions, type TransactionSql } from '../dialect.js';
import type { SqlSyntax } from '../sql/sql-text.js';

export const syntax: SqlSyntax = {
  quoted: /'[^']*'|"[^"]*"|`[^`]*`|\$\$[^]*?\$\$/,
  comment: /(?:--|\/\/)[^\r\n]*|\/\*[^]*?\*\//,
};

export const transactionSql: TransactionSql = {
  ...standardTransactions,
  resume: 'BEGIN',
  readOnly: { before: ['BEGIN'], after: { commit: 'ROLLBACK', rollback: 'ROLLBACK' }, restrict: onlyQueries(syntax) },
};
