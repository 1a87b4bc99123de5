import { compareDoubles } from '../../values/compare.js';
import { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';
import { longOf, MAX_LONG, MIN_LONG, truncateToLong } from '../../values/long.js';
import { digitValue, isWhitespace } from '../../values/text.js';
import type { Long } from '../../values/value.js';
import { Box, compareValues, floatText, raise, type BoxKind } from './objects.js';
import type { Held } from './signatures.js';
import { constants, defineClass, typeNamed } from './types.js';

export const badNumber = (text: string | null): never => raise('NumberFormatException', `For input string: "${text}"`);

export function parseBigInteger(text: string | null, radix = 10): bigint {
  const [, sign, digits] = /^([+-]?)([\da-z]+)$/i.exec(text ?? '') ?? badNumber(text);
  if (radix === 10) return /\D/.test(digits) ? badNumber(text) : BigInt(sign + digits);
  let value = 0n;
  for (const digit of digits) {
    const digitWorth = parseInt(digit, radix);
    value = value * BigInt(radix) + BigInt(Number.isNaN(digitWorth) ? badNumber(text) : digitWorth);
  }
  return sign === '-' ? -value : value;
}

export function parseInteger(text: string | null, bits: number, radix?: number): Long {
  const value = parseBigInteger(text, radix);
  return BigInt.asIntN(bits, value) === value ? longOf(value) : badNumber(text);
}

export function parseDouble(text: string): number {
  const match = /^([+-]?(?:NaN|Infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?))[dDfF]?$/.exec(text.trim());
  return match ? Number(match[1]) : badNumber(text);
}

/** Java's cast of a double to an int. */
export const truncateToInt = (value: number): number => Math.max(-(2 ** 31), Math.min(2 ** 31 - 1, value)) | 0;

/** Java's cast of a long to an int. */
export const lowInt = (value: Long): number =>
  typeof value === 'number' ? value | 0 : Number(BigInt.asIntN(32, value));

export const doubleValue = (number: Held['Number']): number =>
  number instanceof Decimal ? number.toNumber() : Number(number instanceof Box ? number.value : number);

function longValue(number: Held['Number']): Long {
  if (number instanceof Box) return number.kind === 'Float' ? truncateToLong(number.value as number) : number.value;
  if (typeof number === 'number') return truncateToLong(number);
  return typeof number === 'bigint' ? longOf(number) : number.toLong();
}

const intValue = (number: Held['Number']): number =>
  typeof number === 'number' ? truncateToInt(number) : lowInt(longValue(number));

export const unsignedText = (value: Long, bits: number, radix: number): string =>
  BigInt.asUintN(bits, BigInt(value)).toString(radix);

defineClass(
  'Number',
  'java.lang.Number',
  { parents: ['Comparable', 'Serializable'] },
  {
    'double doubleValue()': doubleValue,
    'float floatValue()': (self) => Math.fround(doubleValue(self)),
    'long longValue()': longValue,
    'int intValue()': intValue,
    'short shortValue()': (self) => (intValue(self) << 16) >> 16,
    'byte byteValue()': (self) => (intValue(self) << 24) >> 24,
  },
);

/** Defines Long, Integer, Short or Byte, which differ only in width. */
function defineIntegerBox(kind: BoxKind, whole: string, bits: number): void {
  const box = (value: Long): Box => new Box(kind, value);
  const members: Record<string, (...values: never[]) => unknown> = {
    [`new(${whole})`]: box,
    'new(String?)': (text: string) => box(parseInteger(text, bits)),
    [`static ${kind} valueOf(${whole})`]: box,
    [`static ${kind} valueOf(String?,int=)`]: (text: string, radix?: number) => box(parseInteger(text, bits, radix)),
    [`static ${whole} parse${kind === 'Integer' ? 'Int' : kind}(String?,int=)`]: (text: string, radix?: number) =>
      parseInteger(text, bits, radix),
    [`static String toString(${whole},int=)`]: (value: Long, radix?: number) => BigInt(value).toString(radix),
    [`static String toHexString(${whole})`]: (value: Long) => unsignedText(value, bits, 16),
    [`static String toOctalString(${whole})`]: (value: Long) => unsignedText(value, bits, 8),
    [`static String toBinaryString(${whole})`]: (value: Long) => unsignedText(value, bits, 2),
    [`static int compare(${whole},${whole})`]: compareValues,
    [`static int signum(${whole})`]: (value: Long) => compareValues(value, 0),
    [`static ${whole} sum(${whole},${whole})`]: (a: Long, b: Long) =>
      longOf(BigInt.asIntN(bits, BigInt(a) + BigInt(b))),
    [`static int bitCount(${whole})`]: (value: Long) => unsignedText(value, bits, 2).replaceAll('0', '').length,
    [`static ${whole} max(${whole},${whole})`]: larger,
    [`static ${whole} min(${whole},${whole})`]: smaller,
    [`int compareTo(${kind})`]: (a: Box, b: Box) => compareValues(a.value, b.value),
    'static Class TYPE': () => typeNamed(whole),
    ...constants(whole, {
      MAX_VALUE: longOf(MAX_LONG >> BigInt(64 - bits)),
      MIN_VALUE: longOf(MIN_LONG >> BigInt(64 - bits)),
    }),
  };

  defineClass(kind, `java.lang.${kind}`, { parents: ['Number'] }, members as object);
}

export const larger = <T>(a: T, b: T): T => (a > b ? a : b);
export const smaller = <T>(a: T, b: T): T => (a < b ? a : b);

defineIntegerBox('Long', 'long', 64);
defineIntegerBox('Integer', 'int', 32);
defineIntegerBox('Short', 'short', 16);
defineIntegerBox('Byte', 'byte', 8);

defineClass(
  'Double',
  'java.lang.Double',
  { parents: ['Number'] },
  {
    'new(double)': (value) => value,
    'new(String)': parseDouble,
    'static Double valueOf(double)': (value) => value,
    'static Double valueOf(String)': parseDouble,
    'static double parseDouble(String)': parseDouble,
    'static String toString(double)': javaDoubleText,
    'static int compare(double,double)': compareDoubles,
    'static double max(double,double)': Math.max,
    'static double min(double,double)': Math.min,
    'static double sum(double,double)': (a, b) => a + b,
    'static boolean isNaN(double)': Number.isNaN,
    'static boolean isFinite(double)': Number.isFinite,
    'static boolean isInfinite(double)': (value) => Math.abs(value) === Infinity,
    'boolean isNaN()': Number.isNaN,
    'boolean isInfinite()': (self) => Math.abs(self) === Infinity,
    'static Class TYPE': () => typeNamed('double'),
    'int compareTo(Double)': compareDoubles,
    ...constants('double', {
      MAX_VALUE: Number.MAX_VALUE,
      MIN_VALUE: Number.MIN_VALUE,
      NaN,
      POSITIVE_INFINITY: Infinity,
      NEGATIVE_INFINITY: -Infinity,
    }),
  },
);

const float = (value: number): Box => new Box('Float', Math.fround(value));

defineClass(
  'Float',
  'java.lang.Float',
  { parents: ['Number'] },
  {
    'new(double)': float,
    'new(String)': (text) => float(parseDouble(text)),
    'static Float valueOf(float)': float,
    'static Float valueOf(String)': (text) => float(parseDouble(text)),
    'static float parseFloat(String)': (text) => Math.fround(parseDouble(text)),
    'static String toString(float)': floatText,
    'static int compare(float,float)': compareDoubles,
    'static boolean isNaN(float)': Number.isNaN,
    ...constants('float', { MAX_VALUE: 3.4028234663852886e38, NaN }),
  },
);

const parseBoolean = (text: string | null): boolean => text?.toLowerCase() === 'true';

defineClass(
  'Boolean',
  'java.lang.Boolean',
  { parents: ['Comparable', 'Serializable'] },
  {
    'new(boolean)': Boolean,
    'new(String?)': parseBoolean,
    'static Boolean valueOf(boolean)': Boolean,
    'static Boolean valueOf(String?)': parseBoolean,
    'static boolean parseBoolean(String?)': parseBoolean,
    'static String toString(boolean)': String,
    'boolean booleanValue()': Boolean,
    ...constants('Boolean', { TRUE: true, FALSE: false }),
  },
);

const isIn =
  (kind: RegExp) =>
  (code: number): boolean =>
    kind.test(String.fromCodePoint(code));

function changeCase(code: number, change: (text: string) => string): number {
  const changed = change(String.fromCharCode(code));
  return changed.length === 1 ? changed.charCodeAt(0) : code;
}

function digit(code: number, radix: number): number {
  const value = code < 128 ? parseInt(String.fromCharCode(code), 36) : digitValue(code);
  return value < radix ? value : -1;
}

defineClass(
  'Character',
  'java.lang.Character',
  { parents: ['Comparable', 'Serializable'] },
  {
    'new(char)': (code) => new Box('Character', code),
    'static Character valueOf(char)': (code) => new Box('Character', code),
    'char charValue()': (self) => self.value as number,
    'static String toString(char)': (code) => String.fromCharCode(code),
    'static boolean isDigit(char)': isIn(/\p{Nd}/u),
    'static boolean isLetter(char)': isIn(/\p{L}/u),
    'static boolean isAlphabetic(int)': isIn(/\p{Alphabetic}/u),
    'static boolean isLetterOrDigit(char)': isIn(/[\p{L}\p{Nd}]/u),
    'static boolean isUpperCase(char)': isIn(/\p{Uppercase}/u),
    'static boolean isLowerCase(char)': isIn(/\p{Lowercase}/u),
    'static boolean isSpaceChar(char)': isIn(/\p{Z}/u),
    'static boolean isISOControl(char)': isIn(/\p{Cc}/u),
    'static boolean isWhitespace(char)': isWhitespace,
    'static char toUpperCase(char)': (code) => changeCase(code, (text) => text.toUpperCase()),
    'static char toLowerCase(char)': (code) => changeCase(code, (text) => text.toLowerCase()),
    'static int getNumericValue(char)': (code) => digit(code, 36),
    'static int digit(char,int)': digit,
    'static char forDigit(int,int)': (value, radix) =>
      value >= 0 && value < radix ? value.toString(36).charCodeAt(0) : 0,
    'static int compare(char,char)': (a, b) => a - b,
    'static int charCount(int)': (code) => String.fromCodePoint(code).length,
    'static char[] toChars(int)': (code) =>
      String.fromCodePoint(code)
        .split('')
        .map((unit) => unit.charCodeAt(0)),
    'static boolean isSurrogate(char)': (code) => code >> 11 === 0x1b,
    'static boolean isHighSurrogate(char)': (code) => code >> 10 === 0x36,
    'static boolean isLowSurrogate(char)': (code) => code >> 10 === 0x37,
  },
);
