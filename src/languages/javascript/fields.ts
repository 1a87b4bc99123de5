import { Decimal } from '../../values/decimal.js';
import type { Field } from '../../values/field.js';
import { COMPATIBLE_DATE } from '../../values/java-text.js';
import { requireLong } from '../../values/long-range.js';
import { truncateToLong } from '../../values/long.js';
import { isYes } from '../../values/platform.js';
import { ValueError, type Value, type ValueType } from '../../values/value.js';
import { JavaDate } from '../jdk/dates.js';
import { DateFormat } from '../jdk/formats.js';
import { parseDouble, parseInteger } from '../jdk/numbers.js';
import { Box } from '../jdk/objects.js';
import { typeNamed } from '../jdk/types.js';
import { CompatibilityValue } from '../kettle/compatibility-value.js';
import { fromJava, heldTypeOf, javaClassIds, toJava } from '../kettle/values.js';
import { decimalOf, exactDouble } from '../shared/precision-loss.js';
import { JavaObject, scriptText, unwrap } from './interop/java-object.js';
import { wrapperFor } from './interop/wrap.js';
import { isLarge, LargeNumber } from './large-numbers.js';

/** A property of a boxed BigNumber that may have more digits than a double holds. Its value is the exact BigNumber. */
const ALL_DIGITS = Symbol('all digits');

export interface Boxing {
  /** Creates the wrapper objects that Rhino uses for strings, numbers and Booleans. */
  box: (value: unknown) => object;
  /** Whether the script could tell such an object from a primitive. */
  isNeeded: boolean;
  /** Whether the variable is read back as a result. */
  isResult: boolean;
  onLarge: () => void;
}

/** Returns a function that converts a field's values to script values. */
export function toScript(field: Field, boxing: Boxing): (value: Value) => unknown {
  const type = heldTypeOf(field);
  if (type === 'Binary') return (value) => toJava(value, type);
  if (type === 'Date' || type === 'Timestamp') {
    const wrap = wrapperFor(typeNamed(javaClassIds[type]));
    return (value) => (value === null ? null : wrap(toJava(value, type)));
  }
  const { box, isNeeded, isResult, onLarge } = boxing;
  const large = (value: bigint | Decimal): LargeNumber => {
    onLarge();
    return new LargeNumber(value);
  };

  if (type !== 'BigNumber') {
    if (!isNeeded) return (value) => (typeof value === 'bigint' ? large(value) : value);
    return (value) => {
      if (value === null) return null;
      return typeof value === 'bigint' ? large(value) : box(value);
    };
  }

  return (value) => {
    if (!(value instanceof Decimal)) return null;
    const { units, scale } = value;
    if (typeof units !== 'number' || Math.abs(units) >= 1e15 || scale < 0) {
      if (isLarge(value)) return large(value);
      if (isNeeded || isResult) return Object.assign(box(value.toNumber()), { [ALL_DIGITS]: value });
    }
    return isNeeded ? box(value.toNumber()) : value.toNumber();
  };
}

/** Returns the exact BigNumber behind a result that the script passed on unchanged, if its double has lost digits. */
function exactDecimalOf(result: unknown): Decimal | undefined {
  const exact = typeof result === 'object' ? (result as { [ALL_DIGITS]?: Decimal } | null)?.[ALL_DIGITS] : undefined;
  return exact?.fitsDouble() ? undefined : exact;
}

/** Each reader takes an unboxed result, and returns undefined if Kettle cannot convert it to the type. */
const readers: Partial<Record<ValueType, (plain: unknown, isJava: boolean) => Value | undefined>> = {
  Number(plain, isJava) {
    if (typeof plain === 'number') return plain;
    return isJava && typeof plain === 'string' ? parseDouble(plain) : undefined;
  },
  Integer(plain, isJava) {
    if (typeof plain === 'number') return truncateToLong(plain);
    if (typeof plain !== 'string') return undefined;
    return parseInteger(isJava ? plain.trim() : plain, 64);
  },
  BigNumber(plain, isJava) {
    if (typeof plain === 'number') return Decimal.ofDouble(plain);
    if (typeof plain !== 'string') return undefined;
    // Kettle reads a script's own text as a long.
    return isJava ? Decimal.parse(plain) : new Decimal(parseInteger(plain, 64), 0);
  },
  Boolean(plain) {
    if (typeof plain === 'string') return isYes(plain);
    return typeof plain === 'object' ? undefined : Boolean(plain);
  },
  Date(plain, isJava) {
    if (isJava && typeof plain === 'string') return plain ? new DateFormat(COMPATIBLE_DATE).parse(plain).time : null;
    let time = plain;
    if (plain instanceof JavaDate) time = plain.time;
    else if (typeof plain === 'string') time = parseDouble(plain);
    return typeof time === 'number' && Number.isFinite(time) ? Math.round(time) : undefined;
  },
};

/**
 * Returns a function that converts a script's result to a field's value. `largeConstants` holds the integer constants
 * above 2^53 in the scripts' source.
 */
export function fromScript(target: Field, largeConstants: ReadonlySet<string>): (result: unknown) => Value {
  const { name, type } = target;
  if (type === 'String')
    return (result) =>
      typeof result === 'string' || result === null
        ? result
        : scriptText(exactDecimalOf(result)?.stripZeros(0) ?? result);

  const read = readers[type];
  const readJava = fromJava(target);

  const convert = (result: unknown): Value | undefined => {
    const plain = typeof result === 'function' ? scriptText(result) : unwrap(result);
    if (type === 'Number' && result instanceof LargeNumber) return exactDouble(result.decimal);
    if (type === 'Number' && plain instanceof Box && typeof plain.value === 'bigint') return exactDouble(plain.value);
    if (type === 'Integer' && typeof plain === 'number' && Math.abs(plain) > Number.MAX_SAFE_INTEGER)
      checkExactInteger(plain);
    if (type === 'Integer' && (plain instanceof Decimal || typeof plain === 'bigint'))
      requireLong(decimalOf(plain), name);
    if (plain instanceof CompatibilityValue)
      return plain.as(type) ?? (type === 'Number' || type === 'Integer' ? 0 : null);
    if (!read || plain instanceof Box || plain instanceof Decimal || typeof plain === 'bigint')
      return type === 'None' ? undefined : readJava(plain);
    const exact = type === 'BigNumber' ? exactDecimalOf(result) : undefined;
    return exact ?? read(plain, result instanceof JavaObject || typeof result === 'function');
  };

  /** Above 2^53, only a constant from the source is known to have all its digits. */
  const checkExactInteger = (number: number): void => {
    if (!Number.isFinite(number) || largeConstants.has(String(truncateToLong(number)).replace('-', ''))) return;
    throw new ValueError(
      `The script's value for "${name}", ${number}, is past 2^53, so its last digits are lost. ` +
        'Work it out with java.math.BigDecimal, or give it as text.',
    );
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
