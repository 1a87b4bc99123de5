import type { FieldDef } from 'pg';
import type { SqlColumn } from '../encoding/columns.js';
import type { ParameterType } from '../encoding/parameters.js';

/** The types that JDBC gives parameters. With 0, the server picks. */
export const parameterOids: Record<ParameterType, number> = {
  text: 1043,
  integer: 20,
  double: 701,
  decimal: 1700,
  boolean: 16,
  binary: 17,
  time: 0,
  untyped: 0,
};

const fixedTypes: Record<number, Partial<SqlColumn>> = {
  16: { type: 'boolean' },
  17: { type: 'binary', textFormat: 'bytea' },
  18: { type: 'text', size: 1 },
  19: { type: 'text' },
  20: { type: 'bigint', scale: 0 },
  21: { type: 'smallint', scale: 0 },
  23: { type: 'integer', scale: 0 },
  25: { type: 'text' },
  26: { type: 'bigint', scale: 0 },
  700: { type: 'float', size: 8, scale: 8 },
  701: { type: 'float' },
  790: { type: 'float', textFormat: 'money' },
  869: { type: 'address' },
  1082: { type: 'date' },
  1083: { type: 'time' },
  1266: { type: 'time' },
};

function details(oid: number, modifier: number): Partial<SqlColumn> | undefined {
  if (oid === 1042 || oid === 1043) return { type: 'text', size: modifier < 0 ? -1 : modifier - 4 };
  if (oid === 1114 || oid === 1184) return { type: 'timestamp', scale: modifier < 0 ? 6 : modifier };
  if (oid === 1560 && modifier === 1) return { type: 'boolean' };
  if (oid !== 1700) return fixedTypes[oid];
  return modifier < 0
    ? { type: 'decimal' }
    : { type: 'decimal', size: (modifier - 4) >> 16, scale: ((modifier - 4) << 21) >> 21 };
}

export const columnOf = ({
  name,
  dataTypeID,
  dataTypeModifier,
}: Pick<FieldDef, 'name' | 'dataTypeID' | 'dataTypeModifier'>): SqlColumn => ({
  name,
  type: 'other',
  size: -1,
  scale: -1,
  nativeType: dataTypeID,
  ...details(dataTypeID, dataTypeModifier),
});
