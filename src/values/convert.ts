import { Decimal } from './decimal.js';
import { retyped, type Field } from './field.js';
import { formatter } from './format.js';
import { addressNumber, addressOfNumber } from './internet-address.js';
import { nativeFormatter } from './java-text.js';
import { compact, longOf, roundToLong, truncateToLong } from './long.js';
import { parser } from './parse.js';
import { platform } from './platform.js';
import { epochMillis, epochNanos, timestampOfNanos } from './timestamp.js';
import { ValueError, type Long, type Timestamp, type Value, type ValueOfType, type ValueType } from './value.js';

/** Null, or an empty string unless KETTLE_EMPTY_STRING_DIFFERS_FROM_NULL is on. */
export const isNull = (value: Value): boolean => value === null || (value === '' && platform.emptyIsNull);

const timestampMode = (): string => platform.property('KETTLE_TIMESTAMP_NUMBER_CONVERSION_MODE').toUpperCase();

const timestampOfLong = (value: Long): Timestamp =>
  timestampMode() === 'MILLISECONDS' ? Number(value) : timestampOfNanos(BigInt(value));

const longOfTimestamp = (value: Timestamp): Long =>
  timestampMode() === 'NANOSECONDS' ? longOf(epochNanos(value)) : epochMillis(value);

function longOfAddress(address: string): number {
  if (address.includes(':')) throw new ValueError(`The IPv6 address ${address} does not fit in 64 bits.`);
  return Number(addressNumber(address));
}

type Conversions = { [From in ValueType]?: { [To in ValueType]?: (value: ValueOfType[From]) => ValueOfType[To] } };

/** The conversions that involve no text. */
const conversions: Conversions = {
  Integer: {
    Number: Number,
    BigNumber: (value) => new Decimal(value, 0),
    Boolean: (value) => value !== 0,
    Date: Number,
    Timestamp: timestampOfLong,
    'Internet Address': (value) => addressOfNumber(BigInt(value)),
  },
  Number: {
    Integer: roundToLong,
    BigNumber: (value) => Decimal.ofDouble(value),
    Boolean: (value) => Math.abs(value) >= 1,
    Date: (value) => Number(truncateToLong(value)),
    Timestamp: (value) => timestampOfLong(truncateToLong(value)),
    'Internet Address': (value) => addressOfNumber(BigInt(truncateToLong(value))),
  },
  BigNumber: {
    Integer: (value) => value.toLong(),
    Number: (value) => value.toNumber(),
    Boolean: (value) => value.sign !== 0,
    Date: (value) => Number(value.toLong()),
    Timestamp: (value) => timestampOfLong(value.toLong()),
    'Internet Address': (value) => addressOfNumber(BigInt(value.withScale(0, 'DOWN').units)),
  },
  Boolean: { Integer: Number, Number: Number, BigNumber: (value) => (value ? Decimal.one : Decimal.zero) },
  Date: { Integer: Number, Number: Number, BigNumber: (value) => new Decimal(value, 0), Timestamp: Number },
  Timestamp: {
    Integer: longOfTimestamp,
    Number: (value) => Number(longOfTimestamp(value)),
    BigNumber: (value) => new Decimal(longOfTimestamp(value), 0),
    Date: epochMillis,
  },
  'Internet Address': {
    Integer: longOfAddress,
    Number: longOfAddress,
    BigNumber: (value) => new Decimal(compact(addressNumber(value)), 0),
  },
};

const unchanged = (value: Value): Value => value;

/**
 * Kettle's `to.convertData(from, value)`. Text is written and read by `from`'s mask, except that a Timestamp is read
 * by its own where it has one. Neither field may be lazy.
 */
export function converter(from: Field, to: Field): (value: Value) => Value {
  if (to.type === 'String' || to.type === 'None') return formatter(from);
  if (from.type === to.type) return unchanged;
  if (from.type === 'String') {
    const parse = parser(to.type === 'Timestamp' && to.mask ? { ...to, trim: from.trim } : retyped(from, to.type));
    return (value) => (value === null ? null : parse(value as string));
  }
  const convert = conversions[from.type]?.[to.type] as ((value: Value) => Value) | undefined;
  if (convert) return (value) => (value === null ? null : convert(value));
  const isSpecial = (type: ValueType): boolean => type === 'Timestamp' || type === 'Internet Address';
  const nullPasses = !isSpecial(to.type) && !(isSpecial(from.type) && to.type !== 'Binary');
  return (value) => {
    if (value === null && nullPasses) return null;
    throw new ValueError(`Field "${from.name}": a ${from.type} cannot be converted to ${to.type}.`, from.name);
  };
}

/**
 * Converts a value that Kettle puts into a field of another type as it is. A String field then shows Java's own text
 * for it, whatever the mask; in a field of any other type, Kettle fails.
 */
export const misplacedConverter = (from: Field, to: Field): ((value: Value) => Value) =>
  to.type === 'String' ? nativeFormatter(from) : converter(from, to);
