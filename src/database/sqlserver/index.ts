import type { Dialect } from '../dialect.js';
import { importOptional } from '../../io/optional-packages.js';
import { setUp } from '../connection/set-up.js';
import { catalog } from './catalog.js';
import { callStatements } from './procedure.js';
import { reservedWords } from './reserved-words.js';
import { scriptFormat } from './script-format.js';
import { syntax, transactionSql } from './syntax.js';

export default {
  name: 'SQL Server',
  syntax,
  quotes: ['"', '"'],
  otherQuotes: ['[', ']'],
  allowsHash: true,
  // A value cannot be inserted into an IDENTITY column, which Kettle's tables start at 0.
  unknownRow: { key: 0, inserted: null },
  reservedWords,
  transactionSql,
  catalog,
  scriptFormat,
  callStatements,
  nextValueSql: (sequence) => `SELECT CAST(NEXT VALUE FOR ${sequence} AS bigint)`,
  async connect(address, setup) {
    const { SqlServerSession } = await importOptional(['tedious'], () => import('./session.js'));
    return setUp(await SqlServerSession.open(address), setup);
  },
} satisfies Dialect;
