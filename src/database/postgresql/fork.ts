import type { Lookalike } from '../lookalike.js';
import { queryTexts } from '../raw-query.js';
import { plainTableSql } from './settings.js';
import { transactionSql } from './syntax.js';

/** What the servers that were made from an older PostgreSQL have in common. */
export const fork: Lookalike = {
  overrides: { transactionSql: { ...transactionSql, lockWaits: undefined } },
  inserts: {
    maxParameters: 32_767,
    failsCleanly: false,
    isPlain: async (session, table) => (await queryTexts(session, plainTableSql, table)).length > 0,
  },
};
