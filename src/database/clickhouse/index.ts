import { importOptional } from '../../io/optional-packages.js';
import { setUp } from '../connection/set-up.js';
import type { Dialect } from '../dialect.js';
import { catalog } from './catalog.js';
import { scriptFormat } from './script-format.js';
import { syntax, transactionSql } from './syntax.js';

export default {
  name: 'ClickHouse',
  syntax,
  quotes: ['`', '`'],
  otherQuotes: ['"', '"'],
  reservedWords: 'ALL ARRAY AS CASE DISTINCT FALSE FORMAT FROM INTERVAL NOT NULL SELECT TRUE',
  escapesInNames: true,
  lacksAutoIncrement: true,
  limitSql: (count) => ` LIMIT ${count}`,
  transactionSql,
  catalog,
  scriptFormat,
  async connect(address, setup) {
    const { ClickHouseSession } = await importOptional(['@clickhouse/client'], () => import('./session.js'));
    return setUp(new ClickHouseSession(address), ['SELECT 1', ...setup]);
  },
} satisfies Dialect;
