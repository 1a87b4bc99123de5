import oracledb, { type BindDefinition, type DbType, type Metadata } from 'oracledb';
import { parseLong } from '../../values/long.js';
import type { SqlColumn, SqlType } from '../encoding/columns.js';
import type { Parameter, ParameterType } from '../encoding/parameters.js';
import { DatabaseError } from '../errors.js';
import './driver-internals.js';
import type { ExactTime } from './driver-internals.js';

export type Cell = string | number | boolean | Buffer | ExactTime | null;
type Described = Pick<Metadata<unknown>, 'name' | 'dbType' | 'dbTypeName' | 'byteSize' | 'precision' | 'scale'>;

const kindOf = ({ dbType }: Described): string => dbType?.name.replace('DB_TYPE_', '') ?? '';

/** Has numbers fetched as their digits, and large objects fetched whole. */
export function fetchTypeOf(column: Described): { type: DbType } | undefined {
  if (/^(NUMBER|N?CLOB|RAW)$/.test(kindOf(column))) return { type: oracledb.DB_TYPE_VARCHAR };
  return kindOf(column) === 'BLOB' ? { type: oracledb.DB_TYPE_RAW } : undefined;
}

/** Kettle takes NUMBER(38), which is INTEGER, for an Integer unless the connection is strict about it. */
export function columnOf(described: Described, isStrict: boolean): SqlColumn {
  const { name, byteSize = -1, precision = 0, scale = 0 } = described;
  const column = (type: SqlType, size = -1, places = 0): SqlColumn => ({ name, type, size, scale: places });
  const kind = kindOf(described);
  if (kind === 'NUMBER' && precision === 38 && !scale && !isStrict) return column('bigint');
  if (kind === 'NUMBER')
    return precision > 0 && scale >= 0 ? column('decimal', precision, scale) : column('decimal', -1, -1);
  if (/^BINARY_(FLOAT|DOUBLE)$/.test(kind)) return column('float', 15);
  if (/^(DATE|TIMESTAMP)/.test(kind)) return { ...column('timestamp', -1, precision), typeName: kind };
  if (/^N?(VAR)?CHAR$/.test(kind)) return column('text', byteSize);
  if (/^(N?CLOB|LONG|RAW|U?ROWID|XMLTYPE)$/.test(kind)) return column('text');
  if (/^(BLOB|LONG_RAW)$/.test(kind)) return column('binary');
  if (kind === 'BOOLEAN') return column('boolean');
  throw new DatabaseError(`The column "${name}" has the type ${described.dbTypeName}. Turn it into text in the query.`);
}

/** In thick mode, the driver gives only a Date, which it has made in the zone of the process unless the column has one. */
function localText(date: Date, { typeName = '' }: SqlColumn): string {
  if (typeName.endsWith('TZ')) return date.toISOString();
  return new Date(date.getTime() - 60_000 * date.getTimezoneOffset()).toISOString().slice(0, -1);
}

/** In thick mode, a number has the session's decimal separator. */
export function cellOf(value: Cell, described: SqlColumn): string | Buffer | null {
  const { name, type } = described;
  if (value instanceof Date) return value.serverText ?? localText(value, described);
  if (typeof value === 'object') return value;
  const text = String(value);
  if (type === 'bigint' && text.length > 18 && parseLong(text) === undefined)
    throw new DatabaseError(`Column "${name}": ${text} is too large for an Integer.`);
  return type === 'decimal' ? text.replace(',', '.').replace(/^(-?)\./, '$10.') : text;
}

/** The SQL for a parameter. Fractions and times are sent as text, so that they never pass through a float or a Date. */
export function placeholderOf(type: ParameterType, position: number): string {
  if (type === 'time') return `TO_TIMESTAMP(:${position}, 'YYYY-MM-DD HH24:MI:SS.FF')`;
  return type === 'decimal' || type === 'double' ? `TO_NUMBER(:${position})` : `:${position}`;
}

export function bindTypeOf(type: ParameterType): BindDefinition['type'] {
  if (type === 'integer' || type === 'boolean') return oracledb.DB_TYPE_NUMBER;
  return type === 'binary' ? oracledb.DB_TYPE_RAW : oracledb.DB_TYPE_VARCHAR;
}

/** Writes 1.25 as 125E-2, which means the same whatever the session's decimal separator is. */
const withoutPoint = (text: string): string =>
  text.replace(
    /\.(\d*)(?:E([-+]?\d+))?$/i,
    (_, digits: string, power = '0') => `${digits}E${Number(power) - digits.length}`,
  );

export function valueOf({ type, text }: Parameter): string | bigint | Buffer | null {
  if (text === null) return null;
  if (type === 'integer' || type === 'boolean') return BigInt(text);
  if (type === 'decimal' || type === 'double') return withoutPoint(text);
  return type === 'binary' ? Buffer.from(text, 'hex') : text;
}
