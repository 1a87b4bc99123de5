import { isBoxedPrimitive } from 'node:util/types';
import { truncateToLong } from '../../../values/long.js';
import { Box, classOf, raise, StoredValue } from '../../jdk/objects.js';
import type { JavaType, Member } from '../../jdk/types.js';
import { exactDouble } from '../../shared/precision-loss.js';
import { LargeNumber } from '../large-numbers.js';
import { arraysByProxy, CHAR, JavaObject, OBJECT, STRING, typeIn, unwrap, valueIn } from './java-object.js';
import { chooseCheapestOverload, isCallback, numberCosts } from './overloads.js';

const wrappers = new Map<JavaType, typeof JavaObject>();

/** Converts a Java value for a script. Only primitives become JavaScript values: a Java string stays a Java object. */
export function wrap(value: unknown, declared = OBJECT): unknown {
  if (declared.isPrimitive) {
    if (declared.name === 'void') return undefined;
    return typeof value === 'bigint' ? new LargeNumber(value) : value;
  }
  if (value === null || value === undefined || value instanceof Int8Array) return value ?? null;
  if (value instanceof Array) return wrapArray(value, declared.element ?? OBJECT);
  if (value instanceof StoredValue) return value.original;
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
    set: (_, key, value) => Reflect.set(items, key, isIndex(key) ? convertArgument(value, element) : value),
  });
  arraysByProxy.set(proxy, items);
  return proxy;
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
      Object.defineProperty(prototype, property, { get: methodCaller(name, [getter]) });
  }

  return Wrapper;
}

export function defineMembers(target: object, type: JavaType, isWanted: (member: Member) => boolean): void {
  for (const [name, all] of type.members) {
    const members = all.filter(isWanted);
    if (!members.length || name === 'new') continue;
    const call = methodCaller(`${type.name}.${name}`, members);
    Object.defineProperty(target, name, members[0].isField ? { get: call } : { value: call });
  }
}

/** The methods that store their last argument in a list or a map. */
const STORES_LAST_ARGUMENT =
  /^java\.util\.(\w*List|Vector|Stack|\w*Deque|\w*Map|Hashtable)\.(add\w*|set|push|offer|put\w*)$/;

export function methodCaller(name: string, members: Member[]): (this: unknown, ...values: unknown[]) => unknown {
  const storesLastArgument = STORES_LAST_ARGUMENT.test(name);
  return function (...values) {
    const { member, spread } =
      chooseCheapestOverload(members, values) ??
      raise('IllegalArgumentException', `Can't find method ${name}(${values.map(kindOf).join(',')}).`);
    const { parameters, isStatic, run, type } = member;
    const fixed = spread ? parameters.length - 1 : parameters.length;
    const converted = parameters.map((parameter, i) =>
      convertArgument(i < fixed ? values[i] : values.slice(i), parameter.type),
    );
    if (converted.some((value, i) => value === null && !parameters[i].takesNull))
      raise('NullPointerException', `An argument of ${name} is null.`);
    // Without this, an Integer field of 5 would come back as Java's Double, and print as 5.0.
    if (storesLastArgument && isBoxedPrimitive(values.at(-1)))
      converted[converted.length - 1] = new StoredValue(values.at(-1) as StoredValue['original']);
    return wrap(isStatic ? run?.(...converted) : run?.(valueIn(this as JavaObject), ...converted), type);
  };
}

function kindOf(value: unknown): string {
  if (value instanceof JavaObject) return typeIn(value).name;
  return value === null ? 'null' : typeof unwrap(value);
}

function convertArgument(value: unknown, type: JavaType): unknown {
  const plain = unwrap(value);
  if (plain === null) return value === undefined && type === STRING ? 'undefined' : null;
  if (type.element && Array.isArray(plain) && !arraysByProxy.has(value as object)) {
    const items = Array.from(plain, (item) => convertArgument(item, type.element as JavaType));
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
