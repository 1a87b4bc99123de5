import type { Lookalike } from '../lookalike.js';
import { queryTexts } from '../raw-query.js';
import { transactionSql } from './syntax.js';

/** A query that takes a table, and gives 1 if it has no trigger, foreign key or rule that could see a row too early. */
const plainTableSql = `
  SELECT 1 FROM pg_class
  WHERE oid = CAST(CAST(? AS text) AS regclass) AND relkind = 'r' AND NOT relhastriggers AND NOT relhasrules`;

/** What the servers that were made from an older PostgreSQL have in common. */
export const fork: Lookalike = {
  overrides: { transactionSql: { ...transactionSql, lockWaits: undefined } },
  inserts: {
    maxParameters: 32_767,
    failsCleanly: false,
    isPlain: async (session, table) => (await queryTexts(session, plainTableSql, table)).length > 0,
  },
};
