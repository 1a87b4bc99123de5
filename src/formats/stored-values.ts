// What Parquet and Avro have in common: typed values, and how Kettle's steps for them turn one type into another.
import { asBuffer } from '../values/byte-writer.js';
import { converter } from '../values/convert.js';
import { dateFormatter } from '../values/date-format.js';
import { dateMask } from '../values/date-mask.js';
import { parseDate } from '../values/date-parse.js';
import { Decimal } from '../values/decimal.js';
import { field, type Field } from '../values/field.js';
import { COMPATIBLE_DATE, nativeFormatter } from '../values/java-text.js';
import { compact, parseLong, truncateToLong } from '../values/long.js';
import { epochMillis } from '../values/timestamp.js';
import { isDateType, ValueError, type Timestamp, type Value, type ValueType } from '../values/value.js';
import { DAY, zoneNamed } from '../values/zone.js';

/** How the values of a column are read. `decode` gets what the format's library gives, and never null. */
export interface Stored {
  type: ValueType;
  decode: (raw: never) => Value;
}

/** The types that can be written. A decimal is written as its units, a date as its day, and a timestamp in milliseconds. */
export type StoredKind =
  'boolean' | 'int' | 'long' | 'float' | 'double' | 'bytes' | 'string' | 'decimal' | 'date' | 'timestamp';

export type StoredValue = boolean | number | bigint | string | Uint8Array | null;

export interface StoredColumn {
  path: string;
  kind: StoredKind;
  precision: number;
  scale: number;
  isNullable: boolean;
}

/** A count of days, as the start of that day in the run's zone. */
export function storedDays(): Stored {
  const zone = zoneNamed();
  return { type: 'Date', decode: (days: number) => zone.toInstant(days * DAY) };
}

/** A decimal's units are a whole number, or its bytes in two's complement with the highest first. */
export function storedDecimal(scale: number): Stored {
  function unitsOf(raw: number | bigint | Uint8Array): number | bigint {
    if (typeof raw !== 'object') return typeof raw === 'number' ? raw : compact(raw);
    const bytes = asBuffer(raw);
    if (bytes.length <= 6) return bytes.length && bytes.readIntBE(0, bytes.length);
    return compact(BigInt.asIntN(8 * bytes.length, BigInt(`0x${bytes.toString('hex')}`)));
  }
  return { type: 'BigNumber', decode: (raw: number | bigint | Uint8Array) => new Decimal(unitsOf(raw), scale) };
}

/** The fewest bytes that hold a number in two's complement. */
export function bytesOfUnits(units: bigint): Buffer {
  const length = ((units < 0n ? ~units : units).toString(2).length >> 3) + 1;
  const digits = BigInt.asUintN(8 * length, units).toString(16);
  return Buffer.from(digits.padStart(2 * length, '0'), 'hex');
}

const JAVA_DOUBLE = /^[+-]?(NaN|Infinity|(\d+\.?\d*|\.\d+)(e[+-]?\d+)?)$/i;

function textParser({ type, mask }: Field): ((text: string) => Value | undefined) | undefined {
  if (type === 'Integer') return (text) => parseLong(text.split('.')[0]);
  if (type === 'Number') return (text) => (JAVA_DOUBLE.test(text.trim()) ? Number(text) : undefined);
  if (type === 'BigNumber') return (text) => Decimal.parse(text);
  if (type === 'Boolean') return (text) => /^(y|yes|true|1)$/i.test(text);
  if (type === 'Binary') return (text) => Buffer.from(text);
  if (!isDateType(type)) return undefined;
  const pattern = dateMask(mask || COMPATIBLE_DATE);
  return (text) => parseDate(text, pattern, true) ?? (/^-?\d+$/.test(text) ? Number(text) : undefined);
}

/** Converts a value that is not null. Only dates go by the mask; numbers are read and written as Java does. */
export function storedConverter(from: ValueType, to: Field): ((value: never) => Value) | undefined {
  if (from === to.type) return undefined;
  if (to.type === 'String') {
    if (isDateType(from)) return dateFormatter(to.mask || COMPATIBLE_DATE);
    return from === 'Binary' ? (bytes: Uint8Array) => asBuffer(bytes).toString() : nativeFormatter(field('', from));
  }
  const parse = from === 'String' ? textParser(to) : undefined;
  if (parse) {
    return (text: string) => {
      const value = text ? parse(text) : null;
      if (value === undefined)
        throw new ValueError(`Field "${to.name}": "${text}" is not a valid ${to.type}.`, to.name);
      return value;
    };
  }
  if (from === 'Number' && to.type === 'Integer') return truncateToLong;
  if (from === 'Number' && to.type === 'Boolean') return (value: number) => value !== 0;
  if (from === 'Timestamp' && to.type === 'Integer') return (time: Timestamp) => epochMillis(time);
  return converter(field(to.name, from), to.type === 'Timestamp' ? field(to.name, 'Date') : to);
}

/** Reads a raw value of a column as a field's type. */
export function storedReader({ type, decode }: Stored, to: Field): (raw: unknown) => Value {
  const convert = storedConverter(type, to);
  return convert ? (raw) => convert(decode(raw as never) as never) : (decode as (raw: unknown) => Value);
}
