import { importOptional } from '../../io/optional-packages.js';
import { setUp } from '../connection/set-up.js';
import type { Dialect } from '../dialect.js';
import { kettleReservedWords } from '../sql/reserved-words.js';
import { catalog } from './catalog.js';
import { callStatements } from './procedure.js';
import { scriptFormat } from './script-format.js';
import { syntax, transactionSql } from './syntax.js';

export default {
  name: 'Firebird',
  syntax,
  quotes: ['"', '"'],
  reservedWords: kettleReservedWords('FIREBIRD'),
  defaultsToUpperCase: true,
  truncatesByDelete: true,
  lacksAutoIncrement: true,
  transactionSql,
  catalog,
  scriptFormat,
  callStatements,
  async connect(address, setup) {
    const { FirebirdSession } = await importOptional(['node-firebird'], () => import('./session.js'));
    return setUp(await FirebirdSession.open(address), setup);
  },
} satisfies Dialect;
