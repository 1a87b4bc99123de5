import type { Dialect } from '../dialect.js';
import { columnsOf } from './batch/describe.js';
import { catalog } from './catalog.js';
import { connect } from './connect.js';
import { callStatements } from './procedure.js';
import { laterReservedWords, reservedWords } from './reserved-words.js';
import { scriptFormat } from './script-format.js';
import { syntax, transactionSql } from './syntax.js';

export default {
  name: 'MySQL',
  syntax,
  quotes: ['`', '`'],
  reservedWords,
  laterReservedWords,
  dropsTextLengths: true,
  truncatesByDelete: true,
  zeroUsesCounter: true,
  unknownRow: { key: 1, inserted: 0 },
  limitSql: (count) => ` LIMIT ${count}`,
  transactionSql,
  catalog,
  scriptFormat,
  constraintsOf: async (session, table) => (await import('./constraints.js')).constraintsOf(session, table),
  callStatements,
  columnsOf,
  connect,
} satisfies Dialect;
