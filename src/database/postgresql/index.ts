import pg from 'pg';
import type { Dialect } from '../dialect.js';
import { catalog } from './catalog.js';
import { connect } from './connect.js';
import { callStatements } from './procedure.js';
import { reservedWords } from './reserved-words.js';
import { scriptFormat } from './script-format.js';
import { syntax, transactionSql } from './syntax.js';

export default {
  name: 'PostgreSQL',
  syntax,
  quotes: ['"', '"'],
  reservedWords,
  sendsOffsets: true,
  errorsSpoilTransaction: true,
  transactionSql,
  catalog,
  scriptFormat,
  constraintsOf: async (session, table) => (await import('./constraints.js')).constraintsOf(session, table),
  callStatements,
  nextValueSql: (sequence, count) => `SELECT nextval(${pg.escapeLiteral(sequence)}) FROM generate_series(1, ${count})`,
  connect,
} satisfies Dialect;
