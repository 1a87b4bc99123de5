import { setUp } from '../connection/set-up.js';
import type { Dialect } from '../dialect.js';
import { standardCatalog } from '../sql/information-schema.js';
import { kettleReservedWords } from '../sql/reserved-words.js';
import { callStatements } from './procedure.js';
import { scriptFormat } from './script-format.js';
import { H2Session } from './session.js';
import { syntax, transactionSql } from './syntax.js';

export default {
  name: 'H2',
  syntax,
  quotes: ['"', '"'],
  reservedWords: kettleReservedWords('H2'),
  defaultsToUpperCase: true,
  unknownRow: { key: 0, inserted: null },
  limitSql: (count) => ` LIMIT ${count}`,
  transactionSql,
  catalog: standardCatalog,
  scriptFormat,
  callStatements,
  nextValueSql: (sequence, count) => `SELECT NEXT VALUE FOR ${sequence} FROM SYSTEM_RANGE(1, ${count})`,
  connect: async (address, setup) => setUp(await H2Session.open(address), setup),
} satisfies Dialect;
