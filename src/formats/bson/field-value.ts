// Converts the values of a document to Kettle's types.
import { Binary, BSONRegExp, BSONSymbol, Decimal128, Double, Int32, Long, ObjectId, Timestamp } from 'mongodb';
import { dateFormatter, javaDateMask } from '../../values/date-format.js';
import { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';
import { compact, parseLong, truncateToLong } from '../../values/long.js';
import { ValueError, type Value, type ValueType } from '../../values/value.js';
import { uuidIn } from './uuid.js';
import { strictJson } from './write-json.js';

/** Java's toString of the driver's value. */
function textWriter(): (value: unknown) => string {
  const formatDate = dateFormatter(javaDateMask());
  return function textOf(value): string {
    if (typeof value === 'string') return value;
    if (value instanceof ObjectId) return value.toHexString();
    if (value instanceof Date) return formatDate(value.getTime());
    if (value instanceof Double) return javaDoubleText(value.value);
    if (value instanceof Timestamp) return `TS time:${formatDate(value.t * 1000)} inc:${value.i}`;
    if (value instanceof Long || value instanceof Decimal128 || value instanceof BSONSymbol) return value.toString();
    if (value instanceof Binary) return uuidIn(value) ?? value.toString('base64');
    if (value instanceof BSONRegExp) return value.pattern;
    return Array.isArray(value) ? `[${value.map(textOf).join(', ')}]` : strictJson(value);
  };
}

/** The library's Timestamp is a kind of Long, though it is no number. */
const isLong = (value: unknown): value is Long => value instanceof Long && !(value instanceof Timestamp);

/** The double of a value of any numeric type. */
function doubleIn(value: unknown): number | undefined {
  if (value instanceof Int32 || value instanceof Double) return value.value;
  if (isLong(value)) return value.toNumber();
  return value instanceof Decimal128 ? Number(value.toString()) : undefined;
}

/** Makes a function that converts a value which is not null. */
export function valueConverter(name: string, type: ValueType): (value: unknown) => Value {
  const textOf = textWriter();
  const digitsOf = (value: unknown): string => (value instanceof Binary ? value.toString('utf8') : textOf(value));
  function fail(value: unknown): never {
    throw new ValueError(`The field "${name}" is of the type ${type}, but the document has "${textOf(value)}".`, name);
  }

  function toInteger(value: unknown): Value {
    if (value instanceof Int32) return value.value;
    if (isLong(value)) return Number.isSafeInteger(value.toNumber()) ? value.toNumber() : compact(value.toBigInt());
    const double = doubleIn(value);
    if (double === undefined) return parseLong(digitsOf(value)) ?? fail(value);
    return (value instanceof Decimal128 ? parseLong(value.toString()) : undefined) ?? truncateToLong(double);
  }

  function toBigNumber(value: unknown): Value {
    if (value instanceof Date) return new Decimal(BigInt(value.getTime()), 0);
    const exact = Decimal.parse(textOf(value)) ?? fail(value);
    const double = doubleIn(value);
    // Kettle goes through a double, which decides the scale. That is followed only where no digit is lost.
    const rounded = double !== undefined && Number.isFinite(double) ? Decimal.ofDouble(double) : exact;
    return rounded.compare(exact) === 0 ? rounded : exact;
  }

  function toBoolean(value: unknown): boolean {
    if (typeof value === 'boolean') return value;
    const double = value instanceof Date ? value.getTime() : doubleIn(value);
    return double === undefined ? /^[yt1]$/i.test(textOf(value)) : Math.abs(double) >= 1;
  }

  switch (type) {
    case 'String':
      return textOf;
    case 'Integer':
      return toInteger;
    case 'Number':
      return (value) => doubleIn(value) ?? Decimal.parse(digitsOf(value).trim())?.toNumber() ?? fail(value);
    case 'BigNumber':
      return toBigNumber;
    case 'Boolean':
      return toBoolean;
    case 'Date':
    case 'Timestamp':
      return (value) => (value instanceof Date ? value.getTime() : Math.trunc(doubleIn(value) ?? fail(value)));
    case 'Binary':
      return (value) => Buffer.from(value instanceof Binary ? value.value() : Buffer.from(textOf(value)));
    default:
      return () => null;
  }
}
