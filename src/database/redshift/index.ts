import type { Lookalike } from '../lookalike.js';
import { escapingSyntax, transactionSql } from '../postgresql/syntax.js';
import { scriptFormat } from './script-format.js';

const { begin, commit, rollback, resume, readOnly } = transactionSql;

export default {
  overrides: {
    syntax: escapingSyntax,
    // There are no savepoints, sequences or modes of locks.
    transactionSql: { begin, commit, rollback, resume, readOnly, lockTable: (table) => `LOCK ${table}` },
    nextValueSql: undefined,
    scriptFormat,
  },
  // There are no triggers, and no constraints but NOT NULL, so every table takes many rows as it takes one.
  inserts: { maxParameters: 32_767, failsCleanly: false },
} satisfies Lookalike;
