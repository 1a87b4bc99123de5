import type { SqlColumn, SqlType } from '../encoding/columns.js';
import type { Parameter } from '../encoding/parameters.js';

export type SqliteValue = string | number | bigint | Uint8Array | null;

const declaredTypes: [RegExp, SqlType][] = [
  [/BOOL/i, 'boolean'],
  [/BIGINT/i, 'bigint'],
  [/INT/i, 'integer'],
  [/DATETIME|TIMESTAMP/i, 'timestamp'],
  [/DATE/i, 'date'],
  [/CHAR|CLOB|TEXT/i, 'text'],
  [/BLOB|BINARY/i, 'binary'],
  [/DEC|NUM/i, 'decimal'],
  [/REAL|FLOA|DOUB/i, 'float'],
];

const storedTypes: Record<string, SqlType> = { bigint: 'integer', number: 'float', object: 'binary' };

/** Describes a column by its declared type. An expression has none, so its first values decide. */
export function columnOf(name: string, declared: string, values: SqliteValue[]): SqlColumn {
  const sample = values.find((value) => typeof value === 'number') ?? values.find((value) => value !== null);
  const type = declaredTypes.find(([pattern]) => pattern.test(declared))?.[1] ?? storedTypes[typeof sample] ?? 'text';
  const [, size = -1, scale = 0] = (type === 'decimal' && /\((\d+)\s*(?:,\s*(\d+))?/.exec(declared)) || [];
  return { name, type, size: Number(size), scale: size === -1 ? -1 : Number(scale) };
}

export function valueOf({ type, text }: Parameter): SqliteValue {
  if (text === null) return null;
  if (type === 'integer' || type === 'boolean') return BigInt(text);
  if (type === 'double') return Number(text);
  return type === 'binary' ? Buffer.from(text, 'hex') : text;
}
