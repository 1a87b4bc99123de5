import { Decimal } from '../../values/decimal.js';
import type { Field } from '../../values/field.js';
import { COMPATIBLE_DATE } from '../../values/java-text.js';
import { truncateToLong } from '../../values/long.js';
import { isYes } from '../../values/platform.js';
import { ValueError, type Value, type ValueType } from '../../values/value.js';
import { JavaDate } from '../jdk/dates.js';
import { DateFormat } from '../jdk/formats.js';
import { parseBits, parseDouble } from '../jdk/numbers.js';
import { Box } from '../jdk/objects.js';
import { typeNamed } from '../jdk/types.js';
import { OldValue } from '../kettle/old-value.js';
import { fromJava, javaClassIds, toJava } from '../kettle/values.js';
import { JavaObject, scriptText, unwrap, wrapperFor } from './interop.js';

/** Turns a field's values into a script's. `box` makes the objects that Rhino gives for text, numbers and Booleans. */
export function toScript({ type }: Field, box: ((value: unknown) => unknown) | undefined): (value: Value) => unknown {
  if (type === 'Binary') return (value) => toJava(value, type);
  if (type === 'Date' || type === 'Timestamp') {
    const wrap = wrapperFor(typeNamed(javaClassIds[type]));
    return (value) => (value === null ? null : wrap(toJava(value, type)));
  }
  const bare =
    type === 'BigNumber'
      ? (value: Value): unknown => (value as Decimal | null)?.toNumber() ?? null
      : (value: Value): unknown => (typeof value === 'bigint' ? Number(value) : value);
  return box ? (value) => (value === null ? null : box(bare(value))) : bare;
}

/** Each takes a result without its box, and gives undefined if Kettle cannot make its type of that. */
const readers: Partial<Record<ValueType, (plain: unknown, isJava: boolean) => Value | undefined>> = {
  Number: (plain, isJava) =>
    typeof plain === 'number' ? plain : isJava && typeof plain === 'string' ? parseDouble(plain) : undefined,
  Integer: (plain, isJava) =>
    typeof plain === 'number'
      ? truncateToLong(plain)
      : typeof plain === 'string'
        ? parseBits(isJava ? plain.trim() : plain, 64)
        : undefined,
  BigNumber: (plain) =>
    typeof plain === 'number' ? Decimal.ofDouble(plain) : typeof plain === 'string' ? Decimal.parse(plain) : undefined,
  Boolean: (plain) =>
    typeof plain === 'string' ? isYes(plain) : typeof plain === 'object' ? undefined : Boolean(plain),
  Date(plain, isJava) {
    if (isJava && typeof plain === 'string') return plain ? new DateFormat(COMPATIBLE_DATE).parse(plain).time : null;
    const time = plain instanceof JavaDate ? plain.time : typeof plain === 'string' ? parseDouble(plain) : plain;
    return typeof time === 'number' && Number.isFinite(time) ? Math.round(time) : undefined;
  },
};

/** Turns a script's result into a value of a field. */
export function fromScript(target: Field): (result: unknown) => Value {
  const { name, type } = target;
  if (type === 'String')
    return (result) => (typeof result === 'string' || result === null ? result : scriptText(result));
  const read = readers[type];
  const readJava = fromJava(target);
  const convert = (result: unknown): Value | undefined => {
    const plain = typeof result === 'function' ? scriptText(result) : unwrap(result);
    if (plain instanceof OldValue) return plain.as(type) ?? (type === 'Number' || type === 'Integer' ? 0 : null);
    if (!read || plain instanceof Box || plain instanceof Decimal || typeof plain === 'bigint')
      return type === 'None' ? undefined : readJava(plain);
    return read(plain, result instanceof JavaObject || typeof result === 'function');
  };
  return (result) => {
    if (typeof result === 'number' && type === 'Number') return result;
    if (result === null || result === undefined) return null;
    const value = convert(result);
    if (value !== undefined) return value;
    throw new ValueError(
      `The script's value for "${name}", ${JSON.stringify(scriptText(result))}, cannot be of type ${type}.`,
    );
  };
}
