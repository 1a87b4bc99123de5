import type { SqlColumn, SqlType } from '../encoding/columns.js';
import type { Parameter } from '../encoding/parameters.js';
import { scriptFormat } from './script-format.js';

const types: [RegExp, SqlType][] = [
  [/^(String|FixedString|Enum|UUID)/, 'text'],
  [/^Int8$/, 'tinyint'],
  [/^(Int16|UInt8)$/, 'smallint'],
  [/^(Int32|UInt16)$/, 'integer'],
  [/^(Int64|UInt32)$/, 'bigint'],
  [/^UInt64$/, 'unsigned bigint'],
  [/^(Decimal|U?Int\d)/, 'decimal'],
  [/^Float/, 'float'],
  [/^Bool/, 'boolean'],
  [/^DateTime/, 'timestamp'],
  [/^Date/, 'date'],
];

export function columnOf(name: string, declared: string): SqlColumn {
  const typeName = declared.replace(/^(LowCardinality\(|Nullable\()+/, '');
  const type = types.find(([pattern]) => pattern.test(typeName))?.[1] ?? 'other';
  const [first = -1, second = -1] = /\((\d+)(?:, ?(\d+))?/.exec(typeName)?.slice(1).filter(Boolean).map(Number) ?? [];
  if (type === 'timestamp') return { name, type, size: -1, scale: Math.max(first, 0) };
  return { name, type, size: first, scale: second };
}

/** A parameter in a statement's text. */
export function literalOf({ type, text }: Parameter): string {
  if (text === null) return 'NULL';
  if (type === 'binary') return scriptFormat.binaryLiteral(text);
  // After a minus, a negative number would start a comment.
  if (type === 'integer' || type === 'double' || type === 'boolean') return `(${text})`;
  if (type === 'decimal') return `toDecimal128('${text}', ${text.split('.').at(1)?.length ?? 0})`;
  return scriptFormat.textLiteral(text);
}
