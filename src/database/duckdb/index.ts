import { importOptional } from '../../io/optional-packages.js';
import { setUp } from '../connection/set-up.js';
import type { Dialect } from '../dialect.js';
import { standardCatalog } from '../sql/information-schema.js';
import { quotedText } from '../sql/script-format.js';
import { reservedWords } from './reserved-words.js';
import { scriptFormat } from './script-format.js';
import { syntax, transactionSql } from './syntax.js';

export default {
  name: 'DuckDB',
  syntax,
  quotes: ['"', '"'],
  reservedWords,
  errorsSpoilTransaction: true,
  limitSql: (count) => ` LIMIT ${count}`,
  transactionSql,
  catalog: standardCatalog,
  scriptFormat,
  isEmbedded: true,
  nextValueSql: (sequence, count) => `SELECT nextval(${quotedText(sequence)}) FROM range(${count})`,
  async connect(address, setup) {
    const { DuckDbSession } = await importOptional(['@duckdb/node-api'], () => import('./session.js'));
    return setUp(await DuckDbSession.open(address), setup);
  },
} satisfies Dialect;
