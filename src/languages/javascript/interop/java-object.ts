import '../../shared/java-library.js';
import { isBoxedPrimitive, isDate } from 'node:util/types';
import { JavaDate } from '../../jdk/dates.js';
import { doubleValue } from '../../jdk/numbers.js';
import { Box, StoredValue, textOf } from '../../jdk/objects.js';
import type { Held } from '../../jdk/signatures.js';
import { typeNamed, type JavaType } from '../../jdk/types.js';
import { PrecisionLossError } from '../../shared/precision-loss.js';
import { LargeNumber } from '../large-numbers.js';

export const OBJECT = typeNamed('Object');
export const STRING = typeNamed('String');
export const NUMBER = typeNamed('Number');
export const CHAR = typeNamed('char');
const DATE = typeNamed('Date');

/** A Java object as a script sees it. Each Java class gets a subclass that has its methods. */
export class JavaObject {
  readonly #value: unknown;
  readonly #type: JavaType;

  constructor(value: unknown, type: JavaType) {
    this.#value = value;
    this.#type = type;
  }

  static valueIn(object: JavaObject): unknown {
    return object.#value;
  }

  static typeIn(object: JavaObject): JavaType {
    return object.#type;
  }

  [Symbol.toPrimitive](hint: string): unknown {
    const value = this.#value;
    if (typeof value === 'boolean' && hint !== 'string') return value;
    if (hint !== 'number') return textOf(value);
    if (value instanceof JavaDate) return value.time;
    if (value instanceof Box && typeof value.value === 'bigint') throw new PrecisionLossError(value.value);
    return this.#type.isA(NUMBER) ? doubleValue(value as Held['Number']) : textOf(value);
  }

  toJSON(): unknown {
    const value = this.#value;
    if (value instanceof Box && typeof value.value === 'bigint') return new LargeNumber(value.value).toJSON();
    return this[Symbol.toPrimitive](this.#type.isA(NUMBER) ? 'number' : 'default');
  }
}

export const { valueIn, typeIn } = JavaObject as {
  valueIn: (object: JavaObject) => unknown;
  typeIn: (object: JavaObject) => JavaType;
};

/** The Java array behind each proxy that scripts use. */
export const arraysByProxy = new WeakMap<object, unknown[]>();
/** The Java class behind each class object that scripts use. */
export const typesByClassObject = new Map<unknown, JavaType>();

/** Converts a script's value to a Java object. Other JavaScript objects are returned unchanged. */
export function unwrap(value: unknown): unknown {
  if (typeof value !== 'object' || value === null)
    return (typeof value === 'function' && typesByClassObject.get(value)) || (value ?? null);
  if (value instanceof JavaObject) return valueIn(value);
  if (isBoxedPrimitive(value)) return value.valueOf();
  if (value instanceof LargeNumber) return value.java;
  if (value instanceof StoredValue) return value.plain;
  return isDate(value) ? new JavaDate(value.getTime()) : (arraysByProxy.get(value) ?? value);
}

/** JavaScript's standard string conversion. */
export const scriptText = (value: unknown): string => String(value);

/** Returns the epoch milliseconds of a JavaScript or Java date. */
export function timeOf(value: unknown): number {
  const date = value instanceof JavaObject ? valueIn(value) : unwrap(value);
  if (date instanceof JavaDate && !Number.isNaN(date.time)) return date.time;
  throw new TypeError(`Cannot convert ${String(value)} to ${DATE.name}.`);
}
