import type { Dialect } from '../dialect.js';
import { setUp } from '../connection/set-up.js';
import { catalog } from './catalog.js';
import { reservedWords } from './reserved-words.js';
import { scriptFormat } from './script-format.js';
import { SqliteSession } from './session.js';
import { syntax, transactionSql } from './syntax.js';

export default {
  name: 'SQLite',
  syntax,
  quotes: ['"', '"'],
  reservedWords,
  truncatesByDelete: true,
  limitSql: (count) => ` LIMIT ${count}`,
  transactionSql,
  catalog,
  scriptFormat,
  constraintsOf: async (session, table) => (await import('./constraints.js')).constraintsOf(session, table),
  isEmbedded: true,
  ignoresTypes: true,
  connect: async (address, setup) => setUp(new SqliteSession(address), setup),
} satisfies Dialect;
