import type { DialectOverrides } from '../dialect.js';
import { kettleReservedWords } from '../sql/reserved-words.js';
import { quotedText } from '../sql/script-format.js';
import { scriptFormatOf } from './script-format.js';

type Rules = DialectOverrides;

const fromOne: Rules = { unknownRow: { key: 1, inserted: 0 } };
const deletes: Rules = { truncatesByDelete: true };
const countsKeys: Rules = { lacksAutoIncrement: true };
const generic: Rules = { ...deletes, unknownRow: { key: 1, inserted: null } };
const backticks: Rules = { quotes: ['`', '`'] };
const db2: Rules = {
  ...deletes,
  allowsHash: true,
  nextValueSql: (sequence) => `SELECT NEXT VALUE FOR ${sequence} FROM SYSIBM.SYSDUMMY1`,
};
const fromDual: Rules = { allowsHash: true, nextValueSql: (sequence) => `SELECT ${sequence}.nextval FROM dual` };
const hive: Rules = { ...backticks, ...countsKeys };

/** How each of Kettle's types differs from standard SQL. */
const types: Record<string, Rules | undefined> = {
  'AS/400': db2,
  CACHE: countsKeys,
  DB2: db2,
  DBASE: { ...deletes, ...fromOne, ignoresSchemas: true },
  DERBY: deletes,
  DM: fromDual,
  EXASOL4: countsKeys,
  EXTENDB: {},
  FIREBIRD: { ...deletes, ...countsKeys },
  GOOGLEBIGQUERY: { ...backticks, ...countsKeys },
  H2: { unknownRow: { key: 0, inserted: null } },
  HANA: { ...generic, nextValueSql: (sequence) => `SELECT ${sequence}.NEXTVAL FROM DUMMY` },
  HIVE: hive,
  HIVE2: hive,
  HYPERSONIC: { nextValueSql: (sequence) => `VALUES (NEXT VALUE FOR ${sequence})` },
  IMPALA: hive,
  IMPALASIMBA: hive,
  INFORMIX: { unknownRow: { key: 1, inserted: 1 } },
  INGRES: deletes,
  INTERBASE: { ...deletes, ...countsKeys },
  LUCIDDB: {},
  MONETDB: {
    ...deletes,
    ...fromOne,
    nextValueSql: (sequence) => `SELECT next_value_for('sys', ${quotedText(sequence.replaceAll('"', ''))})`,
  },
  MSACCESS: { ...deletes, ...fromOne, quotes: ['[', ']'] },
  NEOVIEW: { ...deletes, ...countsKeys },
  NETEZZA: { ...countsKeys, nextValueSql: (sequence) => `SELECT NEXT VALUE FOR ${sequence}` },
  ORACLERDB: { ...fromDual, ...countsKeys },
  SAPDB: countsKeys,
  SNOWFLAKEHV: fromOne,
  SPARKSIMBA: hive,
  SQLBASE: countsKeys,
  SYBASE: { ...fromOne, allowsHash: true, ignoresSchemas: true },
  SYBASEIQ: { ...fromOne, allowsHash: true },
  TERADATA: { ...deletes, ...fromOne, allowsHash: true },
  UNIVERSE: { ...deletes, ...fromOne },
  VECTORWISE: deletes,
  VERTICA: { ...countsKeys, nextValueSql: (sequence) => `SELECT nextval(${quotedText(sequence)})` },
};

/** Other ids of the same types, and the schemes of their JDBC URLs. */
const aliases: Record<string, string | undefined> = {
  AS400: 'AS/400',
  'INFORMIX-SQLI': 'INFORMIX',
  SAP: 'HANA',
  SNOWFLAKE: 'SNOWFLAKEHV',
  VERTICA5: 'VERTICA',
};

export const isKnownType = (id: string): boolean => !!types[aliases[id] ?? id];

/** The rules of a type for which samovar has no dialect of its own. Any other is taken as Generic. */
export function rulesOfType(id: string): Rules & Required<Pick<Rules, 'quotes' | 'reservedWords' | 'scriptFormat'>> {
  const type = aliases[id] ?? id;
  return {
    quotes: ['"', '"'],
    reservedWords: kettleReservedWords(type),
    defaultsToUpperCase: true,
    scriptFormat: scriptFormatOf(isKnownType(type) ? type : 'GENERIC'),
    ...(types[type] ?? generic),
  };
}
