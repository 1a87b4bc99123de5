import type { SchemaElement } from 'hyparquet';
import { parseFloat16 } from 'hyparquet/src/convert.js';
import { asBuffer } from '../../values/byte-writer.js';
import { Decimal } from '../../values/decimal.js';
import { shortestFloat } from '../../values/digits.js';
import { compact } from '../../values/long.js';
import { timestampOfNanos } from '../../values/timestamp.js';
import { isDateType, type Value, type ValueType } from '../../values/value.js';
import { storedDays, storedDecimal, type Stored } from '../stored-values.js';
import { NANOS_PER_MILLI, timestampOfInt96 } from './int96.js';

const nanosPerUnit: Partial<Record<string, bigint>> = { MILLIS: NANOS_PER_MILLI, MICROS: 1000n, NANOS: 1n };

const asItIs = (type: ValueType): Stored => ({ type, decode: (raw: Value) => raw });

/** What a step wants of a column: the type of its field, and the Parquet type that its settings name. */
export interface Wanted {
  type: ValueType;
  parquetType: string;
}

function storedInteger(element: SchemaElement, wanted: Wanted): Stored {
  const { type, logical_type } = element;
  const converted_type = element.converted_type ?? '';
  const isTakenAsInteger = /^u?int(8|16|32|64)$/i.test(wanted.parquetType);
  const isDays = converted_type === 'DATE' || (type === 'INT32' && /^date$/i.test(wanted.parquetType));
  if (isDays && (!isTakenAsInteger || isDateType(wanted.type))) return storedDays();

  const unit = logical_type?.type === 'TIMESTAMP' ? logical_type.unit : converted_type.replace('TIMESTAMP_', '');
  const nanos = nanosPerUnit[unit];
  // To Kettle, only milliseconds are a time. So a finer one is a number, unless the field is a date.
  if (nanos && (isDateType(wanted.type) || (nanos === NANOS_PER_MILLI && !isTakenAsInteger)))
    return { type: 'Timestamp', decode: unit === 'MILLIS' ? Number : (raw: bigint) => timestampOfNanos(raw * nanos) };

  const isUnsigned = converted_type.startsWith('UINT') || (logical_type?.type === 'INTEGER' && !logical_type.isSigned);
  if (type === 'INT32') return isUnsigned ? { type: 'Integer', decode: (raw: number) => raw >>> 0 } : asItIs('Integer');
  if (!isUnsigned) return { type: 'Integer', decode: compact };
  return { type: 'BigNumber', decode: (raw: bigint) => new Decimal(compact(BigInt.asUintN(64, raw)), 0) };
}

const uuidOf = (raw: Uint8Array): string =>
  asBuffer(raw)
    .toString('hex')
    .replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

/** How a column's physical values are read. Text is decoded by the library, so the type String means that it should. */
export function storedIn(element: SchemaElement, wanted: Wanted): Stored {
  const { type, converted_type, logical_type } = element;
  if (logical_type?.type === 'DECIMAL') return storedDecimal(logical_type.scale);
  if (converted_type === 'DECIMAL') return storedDecimal(element.scale ?? 0);
  if (type === 'INT32' || type === 'INT64') return storedInteger(element, wanted);
  if (type === 'INT96') return { type: 'Timestamp', decode: timestampOfInt96 };
  if (type === 'BOOLEAN') return asItIs('Boolean');
  if (type === 'DOUBLE') return asItIs('Number');
  if (type === 'FLOAT') return { type: 'Number', decode: shortestFloat };
  if (wanted.type !== 'Binary' && logical_type?.type === 'FLOAT16')
    return { type: 'Number', decode: (raw: Uint8Array) => parseFloat16(raw) ?? null };
  if (wanted.type !== 'Binary' && type === 'BYTE_ARRAY') return asItIs('String');
  if (wanted.type !== 'Binary' && logical_type?.type === 'UUID') return { type: 'String', decode: uuidOf };
  // A copy, since the value would otherwise keep its whole page in memory.
  return { type: 'Binary', decode: (raw: Uint8Array) => Buffer.from(raw) };
}
