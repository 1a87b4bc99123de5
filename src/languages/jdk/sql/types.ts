import type { SqlType } from '../../../database/encoding/columns.js';
import type { ValueType } from '../../../values/value.js';
import { raise } from '../objects.js';
import { constants, defineClass } from '../types.js';

/** The numbers of JDBC's types, by the type of the values that they hold. */
const codesByType = {
  Boolean: { BIT: -7, BOOLEAN: 16 },
  Integer: { TINYINT: -6, SMALLINT: 5, INTEGER: 4, BIGINT: -5 },
  Number: { REAL: 7, FLOAT: 6, DOUBLE: 8 },
  BigNumber: { NUMERIC: 2, DECIMAL: 3 },
  String: { CHAR: 1, VARCHAR: 12, NVARCHAR: -9, LONGVARCHAR: -1, CLOB: 2005, NULL: 0, OTHER: 1111 },
  Date: { DATE: 91, TIME: 92 },
  Timestamp: { TIMESTAMP: 93 },
  Binary: { BINARY: -2, VARBINARY: -3, BLOB: 2004 },
};

const codes = Object.assign({}, ...Object.values(codesByType)) as Record<string, number>;

/** The column types whose names differ from JDBC's. */
const jdbcNames: Partial<Record<SqlType, string>> = {
  text: 'VARCHAR',
  'unsigned bigint': 'BIGINT',
  float: 'DOUBLE',
  boolean: 'BIT',
  address: 'OTHER',
};

export const typeCodeOf = (type: SqlType): number => codes[jdbcNames[type] ?? type.toUpperCase()];

export function valueTypeOf(code: number): ValueType {
  const found = Object.entries(codesByType).find(([, named]) => Object.values(named).includes(code));
  return (found?.[0] as ValueType | undefined) ?? raise('SQLException', `The type ${code} is not known.`);
}

defineClass('Types', 'java.sql.Types', {}, constants('int', codes));
