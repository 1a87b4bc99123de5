import { converter } from '../../values/convert.js';
import { Decimal } from '../../values/decimal.js';
import { field, type Field } from '../../values/field.js';
import type { Long, Timestamp, Value, ValueType } from '../../values/value.js';
import { JavaDate, JavaTimestamp } from '../jdk/dates.js';
import { Box, textOf } from '../jdk/objects.js';
import { signedBytes } from '../jdk/strings.js';
import { compact } from '../../values/long.js';

/** The id of the Java class that Kettle uses for each type. */
export const javaClassIds: Record<ValueType, string> = {
  None: 'Object',
  Number: 'Double',
  String: 'String',
  Date: 'Date',
  Boolean: 'Boolean',
  Integer: 'Long',
  BigNumber: 'BigDecimal',
  Serializable: 'Object',
  Binary: 'byte[]',
  Timestamp: 'Timestamp',
  'Internet Address': 'Object',
};

/** The type whose Java class Kettle holds for a field. */
export const heldTypeOf = ({ type, isFromDatabase }: Field): ValueType =>
  type === 'Date' && isFromDatabase ? 'Timestamp' : type;

/** Converts a field's value to the Java object that Kettle would hold. */
export function toJava(value: Value, type: ValueType): unknown {
  if (value === null) return null;
  switch (type) {
    case 'Integer':
      return new Box('Long', value as Long);
    case 'Date':
      return new JavaDate(value as number);
    case 'Timestamp':
      return new JavaTimestamp(value as Timestamp);
    case 'Binary':
      return signedBytes(value as Uint8Array);
    default:
      return value;
  }
}

/** Returns the Kettle type that best fits a Java object. */
export function typeFor(object: unknown): ValueType {
  if (typeof object === 'number') return 'Number';
  if (typeof object === 'boolean') return 'Boolean';
  if (object instanceof Box) {
    if (object.kind === 'Float') return 'Number';
    return object.kind === 'Character' ? 'String' : 'Integer';
  }
  if (object instanceof JavaDate) return object instanceof JavaTimestamp ? 'Timestamp' : 'Date';
  if (object instanceof Decimal || typeof object === 'bigint') return 'BigNumber';
  return object instanceof Int8Array ? 'Binary' : 'String';
}

function valueOf(object: unknown, type: ValueType): Value {
  if (type === 'String') return textOf(object);
  if (object instanceof Box) return object.value;
  if (object instanceof JavaDate) return object instanceof JavaTimestamp ? object.value : object.time;
  if (object instanceof Int8Array) return new Uint8Array(object);
  return typeof object === 'bigint' ? new Decimal(compact(object), 0) : (object as Value);
}

/** Returns a function that converts Java objects of any type to a field's values. */
export function fromJava(target: Field): (object: unknown) => Value {
  const converters = new Map<ValueType, (value: Value) => Value>();
  return (object) => {
    if (object === null || object === undefined) return null;
    if (typeof object === 'string' && target.type === 'String') return object;
    if (object instanceof Box && object.kind === 'Long' && target.type === 'Integer') return object.value;
    const type = typeFor(object);
    const value = valueOf(object, type);
    if (type === target.type) return value;
    if (!converters.has(type)) converters.set(type, converter(field(target.name, type), target));
    return (converters.get(type) as (value: Value) => Value)(value);
  };
}
