import { postgresql } from './postgresql.js';
import type { OdbcServer } from './server.js';
import { NARROW_IS_UTF8 } from './types.js';

const servers: OdbcServer[] = [
  postgresql,
  {
    name: /^(MySQL|MariaDB)/i,
    types: ['MYSQL', 'MARIADB', 'INFOBRIGHT', 'INFINIDB'],
    load: () => import('../mysql/index.js'),
    // The option counts the rows that an update matches, and reads a result as it arrives.
    keywords: { CHARSET: 'utf8mb4', OPTION: String(2 + 2 ** 20 + 2 ** 21) },
    idSql: 'SELECT CONNECTION_ID()',
    keySql: 'SELECT CAST(LAST_INSERT_ID() AS SIGNED)',
    reading: { isUtf8: NARROW_IS_UTF8 },
    isFatal: ({ code }) => [1021, 1053, 1114, 1205, 1317, 1927, 2006, 2013].includes(code),
  },
  {
    name: /^SQLite/i,
    types: ['SQLITE'],
    load: () => import('../sqlite/index.js'),
    keywords: { BigInt: '1', StepAPI: '1' },
    keySql: 'SELECT last_insert_rowid()',
    locksWhileReading: true,
    avoidsArrays: true,
    isFatal: ({ code }) => [5, 7, 10, 11, 13, 14, 26].includes(code),
  },
  {
    name: /^Microsoft SQL Server/i,
    types: ['MSSQL', 'MSSQLNATIVE', 'AZURESQLDB'],
    load: () => import('../sqlserver/index.js'),
    returning: (sql) => `${sql}; SELECT CAST(SCOPE_IDENTITY() AS bigint)`,
  },
  {
    name: /Redshift/i,
    types: ['REDSHIFT'],
    load: () => import('../redshift/dialect.js'),
  },
  { name: /^Oracle/i, types: ['ORACLE'], load: () => import('../oracle/index.js') },
  { name: /^DB2\/400/i, types: ['AS/400'], keySql: 'SELECT IDENTITY_VAL_LOCAL() FROM SYSIBM.SYSDUMMY1' },
  { name: /^DB2/i, types: ['DB2'], keySql: 'SELECT IDENTITY_VAL_LOCAL() FROM SYSIBM.SYSDUMMY1' },
  { name: /^(Adaptive Server|SQL Anywhere|Sybase)/i, types: ['SYBASE', 'SYBASEIQ'], keySql: 'SELECT @@IDENTITY' },
  { name: /^ACCESS/i, types: ['MSACCESS'], keySql: 'SELECT @@IDENTITY' },
  { name: /^HDB/i, types: ['HANA'], keySql: 'SELECT CURRENT_IDENTITY_VALUE() FROM DUMMY' },
  { name: /^DM\b/i, types: ['DM'], keySql: 'SELECT SCOPE_IDENTITY()' },
];

export const serverNamed = (name: string): OdbcServer | undefined => servers.find((each) => each.name.test(name));

export const serverOfType = (type: string): OdbcServer | undefined => servers.find(({ types }) => types.includes(type));
