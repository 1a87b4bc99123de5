import { asBuffer } from './byte-writer.js';
import type { Decimal } from './decimal.js';
import { epochMillis, extraNanos } from './timestamp.js';
import type { Long, Timestamp, Value, ValueType } from './value.js';

export type JsonValue = string | number | boolean | null;

/** A value as JSON that loses nothing: wide numbers are digits in a string, and times are ISO text in UTC. */
export function toJson(value: Value, type: ValueType): JsonValue {
  if (value === null) return null;
  switch (type) {
    case 'Integer':
    case 'BigNumber':
      return (value as Long | Decimal).toString();
    case 'Number':
      return Number.isFinite(value) ? (value as number) : (value as number).toString();
    case 'Date':
      return new Date(value as number).toISOString();
    case 'Timestamp': {
      const nanos = String(extraNanos(value as Timestamp)).padStart(6, '0');
      return new Date(epochMillis(value as Timestamp)).toISOString().replace('Z', `${nanos}Z`);
    }
    case 'Binary':
      return asBuffer(value as Uint8Array).toString('base64');
    default:
      return value as string | boolean;
  }
}
