import { isBoxedPrimitive, isDate } from 'node:util/types';
import { UnsupportedError } from '../../values/errors.js';
import { truncateToLong } from '../../values/long.js';
import { JavaDate } from '../jdk/dates.js';
import { doubleValue } from '../jdk/numbers.js';
import { Box, classOf, Kept, raise, textOf } from '../jdk/objects.js';
import type { Held } from '../jdk/signatures.js';
import { allClasses, findClass, typeNamed, type JavaType, type Member, type Parameter } from '../jdk/types.js';
import '../library.js';
import { exactDouble, LostDigits } from '../lost-digits.js';
import { LargeNumber } from './large-numbers.js';

const [OBJECT, STRING, NUMBER, DATE, CHAR] = ['Object', 'String', 'Number', 'Date', 'char'].map(typeNamed);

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
    if (value instanceof Box && typeof value.value === 'bigint') throw new LostDigits(value.value);
    return this.#type.isA(NUMBER) ? doubleValue(value as Held['Number']) : textOf(value);
  }

  toJSON(): unknown {
    const value = this.#value;
    if (value instanceof Box && typeof value.value === 'bigint') return new LargeNumber(value.value).toJSON();
    return this[Symbol.toPrimitive](this.#type.isA(NUMBER) ? 'number' : 'default');
  }
}

const { valueIn, typeIn } = JavaObject as {
  valueIn: (object: JavaObject) => unknown;
  typeIn: (object: JavaObject) => JavaType;
};
const arrays = new WeakMap<object, unknown[]>();
/** The Java class behind each class object that scripts use. */
const classesBy = new Map<unknown, JavaType>();
const wrappers = new Map<JavaType, typeof JavaObject>();

/** Converts a Java value for a script. Only primitives become JavaScript values: a Java string stays a Java object. */
export function wrap(value: unknown, declared = OBJECT): unknown {
  if (declared.isPrimitive) {
    if (declared.name === 'void') return undefined;
    return typeof value === 'bigint' ? new LargeNumber(value) : value;
  }
  if (value === null || value === undefined || value instanceof Int8Array) return value ?? null;
  if (value instanceof Array) return wrapArray(value, declared.element ?? OBJECT);
  if (value instanceof Kept) return value.original;
  const own = classOf(value);
  const type = own?.isA(declared) ? own : declared;
  return own || declared !== OBJECT ? new (wrapperOf(type))(value, type) : value;
}

/** Returns a faster `wrap` for objects whose class is known. */
export function wrapperFor(type: JavaType): (value: unknown) => JavaObject {
  const Wrapper = wrapperOf(type);
  return (value) => new Wrapper(value, type);
}

function wrapArray(items: unknown[], element: JavaType): unknown[] {
  const isIndex = (key: string | symbol): boolean => typeof key === 'string' && /^\d+$/.test(key);
  const proxy = new Proxy(items, {
    get: (_, key): unknown =>
      isIndex(key) && Number(key) < items.length ? wrap(items[Number(key)], element) : Reflect.get(items, key),
    set: (_, key, value) => Reflect.set(items, key, isIndex(key) ? convert(value, element) : value),
  });
  arrays.set(proxy, items);
  return proxy;
}

/** Converts a script's value to a Java object. Other JavaScript objects are returned unchanged. */
export function unwrap(value: unknown): unknown {
  if (typeof value !== 'object' || value === null)
    return (typeof value === 'function' && classesBy.get(value)) || (value ?? null);
  if (value instanceof JavaObject) return valueIn(value);
  if (isBoxedPrimitive(value)) return value.valueOf();
  if (value instanceof LargeNumber) return value.java;
  if (value instanceof Kept) return value.plain;
  return isDate(value) ? new JavaDate(value.getTime()) : (arrays.get(value) ?? value);
}

function wrapperOf(type: JavaType): typeof JavaObject {
  let Wrapper = wrappers.get(type);
  if (Wrapper) return Wrapper;
  wrappers.set(type, (Wrapper = class extends JavaObject {}));
  const { prototype } = Wrapper;
  if (type === STRING) {
    // As in Rhino, a Java string also has JavaScript's string methods, unless Java has one of the same name.
    const methods = Object.entries(Object.getOwnPropertyDescriptors(String.prototype));
    for (const [name, method] of methods)
      if (!type.members.has(name) && name !== 'constructor') Object.defineProperty(prototype, name, method);
  }
  defineMembers(prototype, type, () => true);
  for (const [name, members] of type.members) {
    const property = /^(?:get|is)([A-Z].*)/.exec(name)?.[1].replace(/^./, (letter) => letter.toLowerCase());
    const getter = members.find(({ parameters, isStatic }) => !parameters.length && !isStatic);
    if (property && getter && !(property in prototype))
      Object.defineProperty(prototype, property, { get: caller(name, [getter]) });
  }
  return Wrapper;
}

function defineMembers(target: object, type: JavaType, isWanted: (member: Member) => boolean): void {
  for (const [name, all] of type.members) {
    const members = all.filter(isWanted);
    if (!members.length || name === 'new') continue;
    const call = caller(`${type.name}.${name}`, members);
    Object.defineProperty(target, name, members[0].isField ? { get: call } : { value: call });
  }
}

/** The methods that store their last argument in a list or a map. */
const KEEPS_LAST = /^java\.util\.(\w*List|Vector|Stack|\w*Deque|\w*Map|Hashtable)\.(add\w*|set|push|offer|put\w*)$/;

function caller(name: string, members: Member[]): (this: unknown, ...values: unknown[]) => unknown {
  const keepsLast = KEEPS_LAST.test(name);
  return function (...values) {
    const { member, spread } =
      choose(members, values) ??
      raise('IllegalArgumentException', `Can't find method ${name}(${values.map(kindOf).join(',')}).`);
    const { parameters, isStatic, run, type } = member;
    const fixed = spread ? parameters.length - 1 : parameters.length;
    const converted = parameters.map((parameter, i) =>
      convert(i < fixed ? values[i] : values.slice(i), parameter.type),
    );
    if (converted.some((value, i) => value === null && !parameters[i].takesNull))
      raise('NullPointerException', `An argument of ${name} is null.`);
    // Without this, an Integer field of 5 would come back as Java's Double, and print as 5.0.
    if (keepsLast && isBoxedPrimitive(values.at(-1)))
      converted[converted.length - 1] = new Kept(values.at(-1) as Kept['original']);
    return wrap(isStatic ? run?.(...converted) : run?.(valueIn(this as JavaObject), ...converted), type);
  };
}

/** JavaScript's standard string conversion. */
export const scriptText = (value: unknown): string => String(value);

function kindOf(value: unknown): string {
  if (value instanceof JavaObject) return typeIn(value).name;
  return value === null ? 'null' : typeof unwrap(value);
}

/** Picks the overload that needs the cheapest conversion of the arguments. */
function choose(members: Member[], values: unknown[]): { member: Member; spread: boolean } | undefined {
  let best: ReturnType<typeof choose>;
  let least = Infinity;
  for (const member of members) {
    const { parameters, isVariadic } = member;
    const last = parameters.length - 1;
    const spread = isVariadic && !(values.length === parameters.length && Array.isArray(values[last]));
    if (spread ? values.length < last : values.length !== parameters.length) continue;
    const typeAt = (i: number): Parameter['type'] =>
      spread && i >= last ? (parameters[last].type.element as JavaType) : parameters[i].type;
    const total = values.reduce((sum: number, value, i) => sum + cost(value, typeAt(i)), spread ? 1 : 0);
    if (total < least) {
      best = { member, spread };
      least = total;
    }
  }
  return best;
}

const numberCosts: Partial<Record<string, number>> = {
  double: 1,
  Double: 2,
  float: 2,
  long: 3,
  Long: 4,
  int: 4,
  Integer: 5,
  short: 5,
  char: 6,
  byte: 7,
};

/** Ranks the conversion of a value to a parameter type. Lower is better, and Infinity means impossible. */
function cost(value: unknown, type: JavaType): number {
  const plain = unwrap(value);
  const asNumber = numberCosts[type.simpleName] ?? Infinity;
  if (plain === null) return type.isPrimitive ? Infinity : 1;
  if (Array.isArray(plain)) {
    if (type.element) return type.element.isPrimitive ? 1 : 0;
    return type === OBJECT ? 3 : Infinity;
  }
  const own = value instanceof JavaObject ? typeIn(value) : classOf(plain);
  if (typeof plain === 'number' && !(value instanceof JavaObject)) {
    if (type === STRING) return Math.min(asNumber, 9);
    return Math.min(asNumber, own?.isA(type) ? 10 : Infinity);
  }
  if (typeof plain === 'boolean' && type.name === 'boolean') return 0;
  if (isDate(value) && type.isPrimitive) return 10 + asNumber;
  if (own === type) return 0;
  if (own?.isA(type)) return type === OBJECT ? 2 : 1;
  // If a method takes no BigDecimal, only a string can carry all the digits of a large decimal.
  if (value instanceof LargeNumber && !(plain instanceof Box) && type === STRING) return 2;
  if (own?.isA(NUMBER))
    return Math.min(
      plain instanceof Box && plain.kind !== 'Float' && type.name === 'long' ? 1 : 2 + asNumber,
      type === STRING ? 9 : Infinity,
    );
  if (typeof plain === 'string') {
    if (type === CHAR) return plain.length === 1 ? 3 : Infinity;
    return type.isPrimitive ? 10 + asNumber : Infinity;
  }
  if (!own && (type === OBJECT || isCallback(type))) return 2;
  return STRING.isA(type) ? 4 : Infinity;
}

/** Whether a parameter accepts a constant from a script. */
export const takesConstant = (parameter: JavaType, value: unknown): boolean => cost(value, parameter) < Infinity;

/** Whether a parameter accepts objects of a class. */
export const takesObjectOf = (parameter: JavaType, type: JavaType): boolean =>
  takesConstant(parameter, new JavaObject(type === STRING ? '0' : type.simpleName === 'Boolean' || {}, type));

const isCallback = (type: JavaType): boolean => type.name === 'java.util.Comparator';

function convert(value: unknown, type: JavaType): unknown {
  const plain = unwrap(value);
  if (plain === null) return value === undefined && type === STRING ? 'undefined' : null;
  if (type.element && Array.isArray(plain) && !arrays.has(value as object)) {
    const items = Array.from(plain, (item) => convert(item, type.element as JavaType));
    return type.element.name === 'byte' ? Int8Array.from(items as number[]) : items;
  }
  if (type === OBJECT || type.element || type.name === 'boolean' || classOf(plain)?.isA(type)) return plain;
  if (STRING.isA(type)) return String(value);
  if (isCallback(type) && typeof plain === 'function')
    return {
      compare: (a: unknown, b: unknown) => Number((plain as (...values: unknown[]) => unknown)(wrap(a), wrap(b))),
    };
  if (type === CHAR && typeof plain === 'string') return plain.charCodeAt(0);
  if (!numberCosts[type.simpleName]) return plain;
  const number = plain instanceof Box ? plain.value : Number(value);
  if (/double|float/i.test(type.simpleName)) return typeof number === 'bigint' ? exactDouble(number) : number;
  if (Number.isNaN(number)) raise('IllegalArgumentException', `Cannot convert ${String(value)} to ${type.name}.`);
  const whole = typeof number === 'bigint' ? number : truncateToLong(number);
  if (!/long/i.test(type.simpleName) && whole !== (Number(whole) | 0))
    raise('IllegalArgumentException', `Cannot convert ${whole} to ${type.name}.`);
  return type.isPrimitive ? whole : new Box(type.simpleName as Box['kind'], whole);
}

/** Returns the epoch milliseconds of a JavaScript or Java date. */
export function timeOf(value: unknown): number {
  const date = value instanceof JavaObject ? valueIn(value) : unwrap(value);
  if (date instanceof JavaDate && !Number.isNaN(date.time)) return date.time;
  throw new TypeError(`Cannot convert ${String(value)} to ${DATE.name}.`);
}

const classObjects = new Map<JavaType, object>();

function classObject(type: JavaType): object {
  if (classObjects.has(type)) return classObjects.get(type) as object;
  const construct = caller(type.name, type.members.get('new') ?? []);
  // This cannot be an arrow function, because scripts call it with `new`.
  const object = function (...values: unknown[]): unknown {
    return construct(...values);
  };
  classObjects.set(type, object);
  classesBy.set(object, type);
  defineMembers(object, type, ({ isStatic }) => isStatic);
  for (const inner of allClasses().filter(({ name }) => name.startsWith(`${type.name}.`)))
    Object.defineProperty(object, inner.simpleName, { value: classObject(inner) });
  const isInstance = (value: unknown): boolean => value instanceof JavaObject && typeIn(value).isA(type);
  return Object.defineProperties(object, { [Symbol.hasInstance]: { value: isInstance }, class: { value: wrap(type) } });
}

/**
 * Creates the object through which a script reaches a package's classes. `prefix` is the package name and a dot, or ''
 * for `Packages`.
 */
export function javaPackage(prefix: string): object {
  const found = new Map<string, object>();
  return new Proxy(
    function () {
      throw new UnsupportedError(`The Java class or method ${prefix.slice(0, -1)}`);
    },
    {
      has: (_, name) => typeof name === 'string' && findClass(prefix + name) !== undefined,
      get(_, name) {
        if (typeof name !== 'string')
          return name === Symbol.toPrimitive ? () => `[JavaPackage ${prefix.slice(0, -1)}]` : undefined;
        if (!found.has(name)) {
          const type = findClass(prefix + name);
          found.set(name, type ? classObject(type) : javaPackage(`${prefix}${name}.`));
        }
        return found.get(name);
      },
    },
  );
}

/** Rhino's JavaImporter: an object with the classes of some packages, for a `with` statement. */
export function JavaImporter(...homes: Record<string, unknown>[]): object {
  const find = (name: string | symbol): unknown => {
    if (typeof name !== 'string') return undefined;
    const named = [...classObjects].find(
      ([type, object]) => type.simpleName === name && (homes as object[]).includes(object),
    );
    return named?.[1] ?? (/^[A-Z]/.test(name) ? homes.find((home) => name in home)?.[name] : undefined);
  };
  return new Proxy({}, { has: (_, name) => find(name) !== undefined, get: (_, name) => find(name) });
}
