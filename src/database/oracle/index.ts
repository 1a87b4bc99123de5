import { zoneNamed } from '../../values/zone.js';
import type { Dialect } from '../dialect.js';
import { importOptional } from '../../io/optional-packages.js';
import { setUp } from '../connection/set-up.js';
import { catalog } from './catalog.js';
import { callStatements } from './procedure.js';
import { reservedWords } from './reserved-words.js';
import { scriptFormat } from './script-format.js';
import { syntax, transactionSql } from './syntax.js';

export default {
  name: 'Oracle',
  syntax,
  quotes: ['"', '"'],
  reservedWords,
  defaultsToUpperCase: true,
  allowsHash: true,
  lacksAutoIncrement: true,
  transactionSql,
  catalog,
  scriptFormat,
  callStatements,
  nextValueSql: (sequence, count) => `SELECT ${sequence}.NEXTVAL FROM dual CONNECT BY LEVEL <= ${count}`,
  async connect(address, setup) {
    const { OracleSession } = await importOptional(['oracledb'], () => import('./session.js'));
    const session = await OracleSession.open(address);
    const zone = session.literal(zoneNamed().id.replace(/^GMT(?=[+-])/, ''));
    return setUp(session, [`ALTER SESSION SET TIME_ZONE = ${zone}`, ...setup]);
  },
} satisfies Dialect;
