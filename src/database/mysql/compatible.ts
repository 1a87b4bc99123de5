import { onlyQueries } from '../connection/read-only.js';
import { noTransactions } from '../dialect.js';
import type { Lookalike } from '../lookalike.js';
import { syntax, transactionSql } from './syntax.js';

const { begin, commit, rollback, resume } = transactionSql;
const restrict = onlyQueries(syntax);
const MAX_PARAMETERS = 20_000;

/**
 * A server with transactions that imitates MySQL. Savepoints, table locks and read-only transactions may be missing, or
 * accepted and ignored, so none is used.
 */
export const compatible: Lookalike = {
  overrides: {
    transactionSql: {
      begin,
      commit,
      rollback,
      resume,
      readOnly: { before: [begin], after: { commit, rollback }, restrict },
    },
  },
  inserts: { maxParameters: MAX_PARAMETERS, failsCleanly: true },
};

/** An analytic server in which each INSERT is a load of its own. A transaction there would refuse every query. */
export const warehouse: Lookalike = {
  overrides: {
    transactionSql: { ...noTransactions, readOnly: { before: [], restrict } },
    // DELETE needs a condition.
    truncatesByDelete: false,
    lacksAutoIncrement: true,
    columnsOf: undefined,
  },
  inserts: { maxParameters: MAX_PARAMETERS, failsCleanly: true },
  refusesSettings: true,
};
