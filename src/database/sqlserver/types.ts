import type { Options } from '../connection/address.js';
import type { SqlColumn, SqlType } from '../encoding/columns.js';
import type { Parameter } from '../encoding/parameters.js';
import { DatabaseError } from '../errors.js';
import { isJtds } from './options.js';

export interface ColumnMetadata {
  colName: string;
  type: { name: string };
  dataLength?: number | undefined;
  precision?: number | undefined;
  scale?: number | undefined;
}

export type Cell = string | number | boolean | Buffer | (Date & { nanosecondsDelta?: number }) | null;

const UNLIMITED = 0xffff;
const integers: Record<string, SqlType | undefined> = {
  TinyInt: 'tinyint',
  SmallInt: 'smallint',
  Int: 'integer',
  BigInt: 'bigint',
  IntN1: 'tinyint',
  IntN2: 'smallint',
  IntN4: 'integer',
  IntN8: 'bigint',
};

export function columnOf({
  colName,
  type: { name },
  dataLength = 0,
  precision = 0,
  scale = 0,
}: ColumnMetadata): SqlColumn {
  const column = (type: SqlType, size = -1, places = 0): SqlColumn => ({ name: colName, type, size, scale: places });
  const integer = integers[name] ?? integers[name + dataLength];
  if (integer) return column(integer);
  if (/^(Decimal|Numeric)/.test(name)) return column('decimal', precision, scale);
  if (/Money/.test(name)) return column('decimal', name === 'SmallMoney' || dataLength === 4 ? 10 : 19, 4);
  if (/^(Real|Float)/.test(name)) return column('float', name === 'Real' || dataLength === 4 ? 7 : 15);
  if (/^Bit/.test(name)) return column('boolean');
  if (name === 'Date') return column('date');
  if (name === 'Time') return column('time');
  if (/DateTime(2|Offset)/.test(name)) return column('timestamp', -1, scale);
  if (/DateTime/.test(name)) return column('timestamp', -1, name === 'SmallDateTime' || dataLength === 4 ? 0 : 3);
  if (/Binary|Image|UDT/.test(name)) return column('binary');
  if (name === 'UniqueIdentifier') return column('text', 36);
  if (!/Char/.test(name) || dataLength === UNLIMITED) return column('text');
  return column('text', name.startsWith('N') ? dataLength / 2 : dataLength);
}

/**
 * The driver gives a local time as if it were UTC, so no zone has changed its digits. Only a time with an offset really
 * is UTC.
 */
export function cellOf(value: Cell, { type }: ColumnMetadata): string | Buffer | null {
  if (!(value instanceof Date)) return typeof value === 'object' ? value : String(value);
  const rest = String(Math.round((value.nanosecondsDelta ?? 0) * 1e7)).padStart(4, '0');
  return value.toISOString().replace('Z', rest + (type.name === 'DateTimeOffset' ? 'Z' : ''));
}

/** Whether a time is within the range of the old type datetime, and has no more than milliseconds. */
const fitsDatetime = (text: string | null): boolean =>
  text === null || (text >= '1753' && !/\.\d{3}0*[1-9]/.test(text));

/**
 * A datetime column holds a time in 300ths of a second, and is equal to a datetime2 only by chance. jTDS sends datetime,
 * and Microsoft's driver sends datetime2 unless an option says otherwise.
 */
function timeTypeOf(text: string | null, options: Options): string {
  const wanted = options.get('datetimeParameterType').toLowerCase() || (isJtds(options) ? 'datetime' : 'datetime2');
  return wanted === 'datetime' && fitsDatetime(text) ? wanted : 'datetime2';
}

/** A time is written with a T, which the server reads in the same way in every language. */
export function valueOf({ type, text }: Parameter): string | Buffer | null {
  if (text === null) return null;
  if (type === 'binary') return Buffer.from(text, 'hex');
  if (type !== 'time') return text;
  return text.includes(' ') ? text.replace(' ', 'T').replace(/(\.\d{3})000$/, '$1') : `${text}T00:00:00`;
}

/** The type that the server is to turn a parameter's text into. */
export function declarationOf({ type, text }: Parameter, options: Options): string {
  if (type === 'time') return timeTypeOf(text, options);
  if (type === 'text' || type === 'untyped') {
    const prefix = options.isOn('sendStringParametersAsUnicode', true) ? 'n' : '';
    return `${prefix}varchar(${(text?.length ?? 0) > 4000 ? 'max' : 4000})`;
  }
  if (type !== 'decimal') return { integer: 'bigint', double: 'float', boolean: 'bit', binary: 'varbinary(max)' }[type];
  const [whole, fraction = ''] = (text ?? '').replace(/^-?0*/, '').split('.');
  if (whole.length > 38) throw new DatabaseError(`SQL Server cannot hold ${text}.`);
  return `decimal(38, ${Math.min(fraction.length, 38 - whole.length)})`;
}
