// Writes BSON values as JSON, in the two ways of MongoDB's Java driver.
import {
  Binary,
  BSONRegExp,
  BSONSymbol,
  Code,
  DBRef,
  Decimal128,
  Double,
  Int32,
  Long,
  MaxKey,
  MinKey,
  ObjectId,
  Timestamp,
} from 'mongodb';
import { javaDoubleText } from '../../values/digits.js';
import { uuidIn } from './uuid.js';

/** Whether a value that was read is an embedded document, and not an array or a value of one of BSON's own types. */
export const isDocument = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;

interface Style {
  /** What follows an opening bracket, and surrounds a null. */
  pad: string;
  colon: string;
  comma: string;
  /** What stands for a value that the two ways write differently. */
  substitute(value: object): unknown;
}

const binaryDocument = (binary: Binary, type: string | number): object => ({
  $binary: binary.toString('base64'),
  $type: type,
});

const LEGACY: Style = {
  pad: ' ',
  colon: ' : ',
  comma: ' , ',
  substitute(value) {
    if (value instanceof Date) return { $date: value.toJSON() };
    if (value instanceof Timestamp) return { $ts: value.t, $inc: value.i };
    if (value instanceof Long) return value.toBigInt();
    if (!(value instanceof Binary)) return undefined;
    const uuid = uuidIn(value);
    return uuid ? { $uuid: uuid } : binaryDocument(value, value.sub_type);
  },
};

const STRICT: Style = {
  pad: '',
  colon: ': ',
  comma: ', ',
  substitute(value) {
    if (value instanceof Date) return { $date: value.getTime() };
    if (value instanceof Timestamp) return { $timestamp: { t: value.t, i: value.i } };
    if (value instanceof Long) return { $numberLong: value.toString() };
    if (!(value instanceof Binary)) return undefined;
    return binaryDocument(value, value.sub_type.toString(16).toUpperCase().padStart(2, '0'));
  },
};

function documentFor(value: object): object {
  if (value instanceof ObjectId) return { $oid: value.toHexString() };
  if (value instanceof Decimal128) return { $numberDecimal: value.toString() };
  if (value instanceof BSONRegExp) return { $regex: value.pattern, ...(value.options && { $options: value.options }) };
  if (value instanceof DBRef)
    return { $ref: value.collection, $id: value.oid, ...(value.db && { $db: value.db }), ...value.fields };
  if (value instanceof Code) return { $code: value.code, ...(value.scope && { $scope: value.scope }) };
  if (value instanceof BSONSymbol) return { $symbol: value.value };
  if (value instanceof MinKey) return { $minKey: 1 };
  if (value instanceof MaxKey) return { $maxKey: 1 };
  throw new Error(`A value of the BSON type ${value.constructor.name} cannot be written as JSON.`);
}

const NEEDS_ESCAPE = /["\\\0-\x1f]/;

const quoted = (text: string): string => (NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`);

function write(value: unknown, style: Style): string {
  if (typeof value === 'string') return quoted(value);
  if (value === undefined) return write({ $undefined: true }, style);
  if (value === null) return `${style.pad}null${style.pad}`;
  if (typeof value !== 'object') return `${value as number | bigint | boolean}`;
  if (value instanceof Int32) return String(value.value);
  if (value instanceof Double) return javaDoubleText(value.value);
  if (Array.isArray(value)) return `[${style.pad}${value.map((item) => write(item, style)).join(style.comma)}]`;
  if (!isDocument(value)) return write(style.substitute(value) ?? documentFor(value), style);

  let members = '';
  for (const key in value) members += (members && style.comma) + quoted(key) + style.colon + write(value[key], style);
  return `{${style.pad}${members}}`;
}

/** The JSON of a whole document: `{ "at" : { "$date" : "2024-01-01T00:00:00.000Z"}}`. */
export const legacyJson = (value: unknown): string => write(value, LEGACY);

/** The JSON of an embedded document that is read as text: `{"at": {"$date": 1704067200000}}`. */
export const strictJson = (value: unknown): string => write(value, STRICT);
