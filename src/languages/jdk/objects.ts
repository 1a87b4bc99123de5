import { compareDoubles } from '../../values/compare.js';
import { Decimal } from '../../values/decimal.js';
import { javaDoubleText, shortestFloat } from '../../values/digits.js';
import { messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { javaHash, stringHash } from '../../values/hash.js';
import { memoize } from '../../values/memoize.js';
import type { Long, ValueType } from '../../values/value.js';
import { defineClass, findClass, JavaType, typeHeldBy, typeNamed } from './types.js';

export type BoxKind = 'Long' | 'Integer' | 'Short' | 'Byte' | 'Float' | 'Character';

/** A boxed primitive. A Double and a Boolean need no box, because `typeof` identifies them. */
export class Box {
  constructor(
    readonly kind: BoxKind,
    readonly value: Long,
  ) {}

  toString(): string {
    const { kind, value } = this;
    if (kind === 'Character') return String.fromCharCode(value as number);
    return kind === 'Float' ? floatText(value as number) : String(value);
  }
}

/**
 * A field's value that a script has stored in a collection. It equals its primitive value, and the script gets the
 * original object back.
 */
export class StoredValue {
  constructor(readonly original: { valueOf(): unknown; toString(): string }) {}

  get plain(): unknown {
    return this.original.valueOf();
  }

  equals(other: unknown): boolean {
    return equal(this.plain, other);
  }

  hashCode(): number {
    return hashOf(this.plain);
  }

  toString(): string {
    return this.original.toString();
  }
}

/** Java's Float.toString. */
export const floatText = (value: number): string => javaDoubleText(shortestFloat(value));

export class JavaException extends Error {
  constructor(
    readonly javaType: JavaType,
    readonly detail: string | null = null,
    cause: unknown = null,
  ) {
    super(detail === null ? javaType.name : `${javaType.name}: ${detail}`, { cause });
  }

  override toString(): string {
    return this.message;
  }
}

export function raise(id: string, detail: string | null = null): never {
  throw new JavaException(typeNamed(id), detail);
}

/** Converts any error to the Java exception that a `catch` clause receives. */
export function asException(error: unknown): JavaException {
  if (error instanceof JavaException) return error;
  const { code, syscall } = error as NodeJS.ErrnoException;
  const ofFile = code === 'ENOENT' ? 'FileNotFoundException' : 'IOException';
  return new JavaException(typeNamed(syscall ? ofFile : 'IllegalArgumentException'), messageOf(error));
}

/** Runs `work`, and rethrows any failure as the Java exception with the given id. */
export function rethrowAs<T>(id: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    return raise(id, messageOf(error));
  }
}

/** The methods that an object may define, whether its class is in the library or is the user's. */
interface Methods {
  javaType?: JavaType;
  equals?(other: unknown): boolean;
  hashCode?(): number;
  compareTo?(other: unknown): number;
  toString(): string;
}

const primitiveIds: Partial<Record<string, string>> = {
  string: 'String',
  number: 'Double',
  boolean: 'Boolean',
  bigint: 'BigInteger',
};

/** Returns the Java class of a non-null value, or undefined for a JavaScript object. */
export function classOf(value: unknown): JavaType | undefined {
  if (typeof value !== 'object' || value === null) {
    const id = primitiveIds[typeof value];
    return id ? typeNamed(id) : undefined;
  }
  if (value instanceof Box) return typeNamed(value.kind);
  if (value instanceof Array) return typeNamed('Object').array;
  if (value instanceof Int8Array) return typeNamed('byte').array;
  return (value as Methods).javaType ?? typeHeldBy(value.constructor);
}

/** Java's String.valueOf. */
export function textOf(value: unknown): string {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') return javaDoubleText(value);
  if (value === null || value === undefined) return 'null';
  return value instanceof Decimal ? value.toJavaString() : (value as Methods).toString();
}

export function equal(a: unknown, b: unknown): boolean {
  if (typeof a === 'string' && typeof b === 'string') return a === b;
  if (typeof b === 'object' && b instanceof StoredValue) return equal(a, b.plain);
  if (typeof a !== 'object' || a === null || a === b) return Object.is(a, b);
  if (a instanceof Box) return b instanceof Box && a.kind === b.kind && a.value === b.value;
  if (a instanceof Decimal) return b instanceof Decimal && a.units === b.units && a.scale === b.scale;
  return (a as Methods).equals?.(b) ?? false;
}

const identities = new WeakMap<object, number>();
let lastIdentity = 0;

const fieldOfType = memoize((type: ValueType) => field('', type));
export const hashAs = (value: Long | boolean | Decimal, type: ValueType): number => javaHash(value, fieldOfType(type));

export function hashOf(value: unknown): number {
  if (typeof value === 'string') return stringHash(value);
  if (typeof value === 'number') return hashAs(value, 'Number');
  if (typeof value === 'boolean') return hashAs(value, 'Boolean');
  if (typeof value === 'bigint') return Number(BigInt.asIntN(32, value));
  if (typeof value !== 'object' || value === null) return 0;
  if (value instanceof Box) return value.kind === 'Long' ? hashAs(value.value, 'Integer') : Number(value.value) | 0;
  if (value instanceof Decimal) return hashAs(value, 'BigNumber');
  const own = (value as Methods).hashCode?.() ?? identities.get(value);
  if (own === undefined) identities.set(value, ++lastIdentity);
  return own ?? lastIdentity;
}

export const hashOfAll = (items: readonly unknown[]): number =>
  items.reduce((hash: number, item) => (Math.imul(hash, 31) + hashOf(item)) | 0, 1);

export function compareValues<T>(a: T, b: T): number {
  if (a < b) return -1;
  return a > b ? 1 : 0;
}

/** Java's String.compareTo, which returns the difference between the first characters that differ. */
export function compareTexts(a: string, b: string): number {
  for (let i = 0; i < a.length && i < b.length; i++) if (a[i] !== b[i]) return a.charCodeAt(i) - b.charCodeAt(i);
  return a.length - b.length;
}

/** Java's natural order. */
export function compare(a: unknown, b: unknown): number {
  if (a === null || b === null) raise('NullPointerException');
  if (typeof a === 'string' && typeof b === 'string') return compareTexts(a, b);
  if (typeof a === 'number' && typeof b === 'number') return compareDoubles(a, b);
  if (typeof a !== 'object' && typeof a === typeof b) return compareValues(a, b);
  if (a instanceof Box && b instanceof Box && a.kind === b.kind) return compareValues(a.value, b.value);
  if (a instanceof Decimal && b instanceof Decimal) return a.compare(b);
  if (a instanceof StoredValue) return compare(a.plain, b);
  if (b instanceof StoredValue) return compare(a, b.plain);
  return (
    (a as Methods).compareTo?.(b) ??
    raise('ClassCastException', `${classOf(b)?.name} cannot be compared with ${classOf(a)?.name}`)
  );
}

declare module './signatures.js' {
  interface Held {
    Class: JavaType;
    Long: Box;
    Integer: Box;
    Short: Box;
    Byte: Box;
    Float: Box;
    Character: Box;
    Number: Box | number | bigint | Decimal;
    BigDecimal: Decimal;
    BigInteger: bigint;
    Throwable: JavaException;
  }
}

defineClass(
  'Object',
  'java.lang.Object',
  {},
  {
    'new()': () => ({ javaType: typeNamed('Object') }),
    'String toString()': textOf,
    'boolean equals(Object)': equal,
    'int hashCode()': hashOf,
    'Class getClass()': (self) => classOf(self) ?? typeNamed('Object'),
  },
);

/** Code loads a JDBC driver only to register it, which samovar does not need. */
function classNamed(name: string): JavaType {
  if (/(Driver|\.JDBC)$/.test(name)) return typeNamed('Object');
  return findClass(name) ?? raise('ClassNotFoundException', name);
}

function newInstance(type: JavaType): unknown {
  const construct = type.members.get('new')?.find(({ parameters }) => !parameters.length)?.run;
  return construct ? construct() : raise('InstantiationException', type.name);
}

defineClass(
  'Class',
  'java.lang.Class',
  { heldBy: JavaType },
  {
    'static Class forName(String)': classNamed,
    'Object newInstance()': newInstance,
    'boolean isInstance(Object)': (self, value) => value !== null && (classOf(value)?.isA(self) ?? false),
    'String getName|getCanonicalName()': (self) => self.name,
    'String getSimpleName()': (self) => self.simpleName,
    'String toString()': (self) => `class ${self.name}`,
  },
);

defineClass('Comparable', 'java.lang.Comparable', {}, { 'int compareTo(Object)': compare });
defineClass('Serializable', 'java.io.Serializable', {});

defineClass(
  'Objects',
  'java.util.Objects',
  {},
  {
    'static boolean equals(Object,Object)': equal,
    'static boolean isNull(Object)': (value) => value === null,
    'static boolean nonNull(Object)': (value) => value !== null,
    'static int hashCode(Object)': hashOf,
    'static int hash(Object...)': hashOfAll,
    'static Object requireNonNull(Object,String=)': (value, message) => value ?? raise('NullPointerException', message),
    'static String toString(Object,String?=)': (value, fallback = 'null') =>
      value === null ? fallback : textOf(value),
  },
);
