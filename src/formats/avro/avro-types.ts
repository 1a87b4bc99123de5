import avro from 'avsc';
import { shortestFloat } from '../../values/digits.js';
import { attempt, messageOf } from '../../values/errors.js';
import { compact, type Long } from '../../values/long.js';
import { timestampOfNanos } from '../../values/timestamp.js';
import { isDateType, type Value, type ValueType } from '../../values/value.js';
import { storedDays, storedDecimal, type Stored } from '../stored-values.js';
import { BoundedArray, BoundedMap } from './collections.js';

export type AvroType = avro.Type;

interface Annotation {
  type?: unknown;
  logicalType?: string;
  scale?: number;
}

/** The library keeps no logical type that it has no class for. */
const annotations = new WeakMap<AvroType, Annotation>();

/** The library's own long is a double. */
const exactLong = (): AvroType =>
  avro.types.LongType.__with({
    fromBuffer: (bytes: Buffer) => compact(bytes.readBigInt64LE()),
    toBuffer(value: Long) {
      const bytes = Buffer.allocUnsafe(8);
      bytes.writeBigInt64LE(BigInt(value));
      return bytes;
    },
    fromJSON(value: number) {
      if (!Number.isSafeInteger(value)) throw new Error(`${value} is not a long that JSON holds exactly.`);
      return value;
    },
    toJSON: Number,
    isValid: (value: unknown) => typeof value === 'bigint' || Number.isInteger(value),
    compare: (a: Long, b: Long) => Number(a > b) - Number(a < b),
  });

function typeHook(schema: avro.Schema, options: avro.ForSchemaOptions): AvroType | undefined {
  const annotation = schema as Annotation;
  if (annotation.type === 'array') return new BoundedArray(schema, options);
  if (annotation.type === 'map') return new BoundedMap(schema, options);
  if (annotation.type !== 'long' && !annotation.logicalType) return undefined;
  const plain = { ...annotation, logicalType: undefined } as avro.Schema;
  const type = annotation.type === 'long' ? exactLong() : avro.Type.forSchema(plain, options);
  annotations.set(type, annotation);
  return type;
}

/** With `wrapUnions`, the value of a union says which of its types it has. */
export const typeOf = (schema: unknown, wrapUnions = true): AvroType =>
  avro.Type.forSchema(schema as avro.Schema, { typeHook, wrapUnions });

/** Kettle writes every default as text, which the library refuses. Such a schema is read without its defaults. */
export function parseSchema(text: string): AvroType {
  try {
    const withoutDefaults = (key: string, value: unknown): unknown => (key === 'default' ? undefined : value);
    return attempt(() => typeOf(JSON.parse(text))) ?? typeOf(JSON.parse(text, withoutDefaults));
  } catch (error) {
    throw new Error(`The schema is not valid: ${messageOf(error)}`, { cause: error });
  }
}

const nanosPerUnit: Partial<Record<string, bigint>> = { millis: 1_000_000n, micros: 1000n, nanos: 1n };

const plainTypes: Partial<Record<string, ValueType>> = {
  boolean: 'Boolean',
  int: 'Integer',
  'abstract:long': 'Integer',
  float: 'Number',
  double: 'Number',
  string: 'String',
  enum: 'String',
  bytes: 'Binary',
  fixed: 'Binary',
};

/**
 * How a value is read for a field of the type `wanted`, or undefined if it is not a single value. As in Kettle, a time
 * is a plain number unless the field is a date.
 */
export function storedIn(avroType: AvroType, wanted: ValueType, widensFloats: boolean): Stored | undefined {
  const { typeName } = avroType;
  const { logicalType = '', scale = 0 } = annotations.get(avroType) ?? {};
  const type = plainTypes[typeName];
  if (type === 'Binary' && logicalType === 'decimal' && wanted !== 'Binary') return storedDecimal(scale);
  if (typeName === 'int' && (wanted === 'Date' || (wanted === 'Timestamp' && logicalType === 'date')))
    return storedDays();
  const nanos = type === 'Integer' && nanosPerUnit[logicalType.split('timestamp-')[1]];
  if (nanos && isDateType(wanted))
    return { type: 'Timestamp', decode: (raw: Long) => timestampOfNanos(BigInt(raw) * nanos) };
  if (typeName === 'float' && !widensFloats) return { type: 'Number', decode: shortestFloat };
  return type && { type, decode: (raw: Value) => raw };
}

/** The type of field that holds a value without loss, or undefined if it is not a single value. */
export function naturalType(avroType: AvroType): ValueType | undefined {
  const { logicalType = '' } = annotations.get(avroType) ?? {};
  if (logicalType === 'date') return 'Date';
  return storedIn(avroType, logicalType.includes('timestamp-') ? 'Timestamp' : 'None', false)?.type;
}
