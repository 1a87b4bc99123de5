import { BIGINT, BLOB, blobValue, BOOLEAN, DOUBLE, DuckDBBlobValue, VARCHAR } from '@duckdb/node-api';
import type { DuckDBType, DuckDBValue } from '@duckdb/node-api';
import type { SqlColumn, SqlType } from '../encoding/columns.js';
import type { Parameter, ParameterType } from '../encoding/parameters.js';

const types: [RegExp, SqlType][] = [
  [/^VARCHAR$/, 'text'],
  [/^TINYINT$/, 'tinyint'],
  [/^(SMALLINT|UTINYINT)$/, 'smallint'],
  [/^(INTEGER|USMALLINT)$/, 'integer'],
  [/^(BIGINT|UINTEGER)$/, 'bigint'],
  [/^UBIGINT$/, 'unsigned bigint'],
  [/^(DECIMAL\(\d+,\d+\)|U?HUGEINT)$/, 'decimal'],
  [/^(FLOAT|DOUBLE)$/, 'float'],
  [/^BOOLEAN$/, 'boolean'],
  [/^DATE$/, 'date'],
  [/^TIME$/, 'time'],
  [/^TIMESTAMP[\w ]*$/, 'timestamp'],
  [/^BLOB$/, 'binary'],
];

export function columnOf(name: string, described: DuckDBType): SqlColumn {
  const type = types.find(([pattern]) => pattern.test(described.toString()))?.[1] ?? 'other';
  if ('width' in described) return { name, type, size: described.width, scale: described.scale };
  return { name, type, size: -1, scale: type === 'timestamp' ? 6 : -1 };
}

export function cellOf(value: DuckDBValue): string | Uint8Array | null {
  if (value instanceof DuckDBBlobValue) return value.bytes;
  return value === null ? null : value.toString();
}

const parameterTypes: Partial<Record<ParameterType, DuckDBType>> = {
  integer: BIGINT,
  double: DOUBLE,
  boolean: BOOLEAN,
  binary: BLOB,
};

/** Decimals and times are bound as text, which takes the type of the column that it meets. */
export const typeOf = ({ type }: Parameter): DuckDBType => parameterTypes[type] ?? VARCHAR;

export function valueOf({ type, text }: Parameter): DuckDBValue {
  if (text === null) return null;
  if (type === 'integer') return BigInt(text);
  if (type === 'double') return Number(text);
  if (type === 'boolean') return text === '1';
  return type === 'binary' ? blobValue(Buffer.from(text, 'hex')) : text;
}
