import { standardTransactions, type TransactionSql } from '../dialect.js';
import { standardSyntax, type SqlSyntax } from '../sql-text.js';

export const syntax: SqlSyntax = {
  ...standardSyntax,
  quoted: /\b[nN]?[qQ]'(?:\[[^]*?\]|\{[^]*?\}|\([^]*?\)|<[^]*?>|![^]*?!|#[^]*?#)'|'[^']*'|"[^"]*"/,
};

/** The session knows these by their text, and stops committing each statement between them. */
export const transactionSql: TransactionSql = {
  ...standardTransactions,
  begin: 'SET TRANSACTION READ WRITE',
  commit: 'COMMIT /* samovar */',
  rollback: 'ROLLBACK /* samovar */',
  releaseSavepoint: undefined,
};
