import { charsetNamed, type Charset } from '../../values/charset.js';
import { compareIgnoringCase, foldCase, trim } from '../../values/text.js';
import { compareTexts, floatText, raise, rethrowAs, textOf } from './objects.js';
import { printf } from './printf.js';
import { patternOf } from './regex.js';
import { constants, defineClass, namedConstants } from './types.js';

class StringBuilder {
  constructor(public text = '') {}

  append(text: string): this {
    this.text += text;
    return this;
  }

  replace(from: number, to: number, text: string): this {
    this.text = substring(this.text, 0, from) + text + this.text.slice(Math.max(from, to));
    return this;
  }

  toString(): string {
    return this.text;
  }
}

declare module './signatures.js' {
  interface Held {
    CharSequence: string | StringBuilder;
    StringBuilder: StringBuilder;
    Charset: string;
    NormalizerForm: string;
  }
}

export function substring(text: string, from: number, to = text.length): string {
  if (from >= 0 && from <= to && to <= text.length) return text.slice(from, to);
  return raise('StringIndexOutOfBoundsException', `begin ${from}, end ${to}, length ${text.length}`);
}

const charAt = (text: string, index: number): number =>
  index >= 0 && index < text.length
    ? text.charCodeAt(index)
    : raise('StringIndexOutOfBoundsException', `String index out of range: ${index}`);

export const charsetOf = (name = ''): Charset => rethrowAs('UnsupportedEncodingException', () => charsetNamed(name));

export const signedBytes = (bytes: Uint8Array): Int8Array => new Int8Array(bytes);
export const unsignedBytes = (bytes: Int8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
export const bytesOf = (text: string, charset?: string): Int8Array => signedBytes(charsetOf(charset).encode(text));
export const decoded = (bytes: Int8Array, charset?: string): string => charsetOf(charset).decode(unsignedBytes(bytes));

const character = (code: number): string => String.fromCharCode(code);
export const ofCharacters = (codes: number[], from = 0, count = codes.length): string =>
  codes
    .slice(from, from + count)
    .map(character)
    .join('');

/** Java's String.trim, which removes spaces and control characters, but no other Unicode white space. */
export const trimControls = (text: string): string => trim(text, 'both', (code) => code <= 32);

defineClass(
  'CharSequence',
  'java.lang.CharSequence',
  {},
  {
    'int length()': (self) => String(self).length,
    'char charAt(int)': (self, index) => charAt(String(self), index),
    'String substring|subSequence(int,int=)': (self, from, to) => substring(String(self), from, to),
    'int indexOf(String,int=)': (self, part, from) => String(self).indexOf(part, from),
    'int lastIndexOf(String,int=)': (self, part, from = Infinity) =>
      from < 0 ? -1 : String(self).lastIndexOf(part, from),
    'boolean isEmpty()': (self) => String(self) === '',
  },
);

const language = (code = ''): string => (/^(tr|az|lt)/.test(code) ? code.slice(0, 2) : '');

function regionMatches(
  text: string,
  ignoresCase: boolean,
  from: number,
  other: string,
  at: number,
  count: number,
): boolean {
  if (from < 0 || at < 0 || from + count > text.length || at + count > other.length) return false;
  const part = text.slice(from, from + count);
  const otherPart = other.slice(at, at + count);
  return ignoresCase ? compareIgnoringCase(part, otherPart) === 0 : part === otherPart;
}

defineClass(
  'String',
  'java.lang.String',
  { parents: ['CharSequence', 'Comparable', 'Serializable'] },
  {
    'new(CharSequence=)': (text = '') => String(text),
    'new(byte[],String=)': decoded,
    'new(byte[],Charset)': decoded,
    'new(byte[],int,int,String=)': (bytes, from, count, charset) =>
      decoded(bytes.subarray(from, from + count), charset),
    'new(byte[],int,int,Charset)': (bytes, from, count, charset) =>
      decoded(bytes.subarray(from, from + count), charset),
    'new(char[],int=,int=)': ofCharacters,
    'static String valueOf(Object)': textOf,
    'static String valueOf(double)': textOf,
    'static String valueOf(float)': floatText,
    'static String valueOf(long)': String,
    'static String valueOf(int)': String,
    'static String valueOf(boolean)': String,
    'static String valueOf(char)': character,
    'static String valueOf|copyValueOf(char[])': ofCharacters,
    'static String format(String,Object...)': printf,
    'static String format(Locale,String,Object...)': (locale, template, values) =>
      printf(template, values, locale.code),
    'static String join(CharSequence,Object...)': (separator, items) => items.map(textOf).join(String(separator)),
    'static String join(CharSequence,Iterable)': (separator, { items }) => items.map(textOf).join(String(separator)),
    'int indexOf(int,int=)': (self, code, from) => self.indexOf(String.fromCodePoint(code), from),
    'int lastIndexOf(int,int=)': (self, code, from) => self.lastIndexOf(String.fromCodePoint(code), from),
    'int codePointAt(int)': (self, index) => self.codePointAt(index) ?? charAt(self, index),
    'int codePointCount(int,int)': (self, from, to) => [...substring(self, from, to)].length,
    'int compareTo(String)': compareTexts,
    'int compareToIgnoreCase(String)': (a, b) => compareTexts(foldCase(a), foldCase(b)),
    'boolean equalsIgnoreCase(String?)': (a, b) => b !== null && compareIgnoringCase(a, b) === 0,
    'boolean contentEquals(CharSequence)': (a, b) => a === String(b),
    'boolean contains(CharSequence)': (self, part) => self.includes(String(part)),
    'boolean startsWith(String,int=)': (self, part, from) => self.startsWith(part, from),
    'boolean regionMatches(int,String,int,int)': (self, ...rest) => regionMatches(self, false, ...rest),
    'boolean regionMatches(boolean,int,String,int,int)': regionMatches,
    'boolean endsWith(String)': (self, part) => self.endsWith(part),
    'boolean isBlank()': (self) => trim(self, 'both') === '',
    'boolean matches(String)': (self, source) => patternOf(source).whole.test(self),
    'String replace(char,char)': (self, from, to) => self.replaceAll(character(from), () => character(to)),
    'String replace(CharSequence,CharSequence)': (self, from, to) => self.replaceAll(String(from), () => String(to)),
    'String replaceAll(String,String)': (self, source, replacement) => patternOf(source).replaceAll(self, replacement),
    'String replaceFirst(String,String)': (self, source, replacement) =>
      patternOf(source).replaceFirst(self, replacement),
    'String[] split(String,int=)': (self, source, limit) => patternOf(source).split(self, limit),
    'String concat(String)': (a, b) => a + b,
    'String repeat(int)': (self, count) => self.repeat(count),
    'String intern()': String,
    'String trim()': trimControls,
    'String strip()': (self) => trim(self, 'both'),
    'String stripLeading()': (self) => trim(self, 'left'),
    'String stripTrailing()': (self) => trim(self, 'right'),
    'String toUpperCase(Locale=)': (self, locale) =>
      language(locale?.code) ? self.toLocaleUpperCase(language(locale?.code)) : self.toUpperCase(),
    'String toLowerCase(Locale=)': (self, locale) =>
      language(locale?.code) ? self.toLocaleLowerCase(language(locale?.code)) : self.toLowerCase(),
    'char[] toCharArray()': (self) => Array.from({ length: self.length }, (_, i) => self.charCodeAt(i)),
    'byte[] getBytes(String=)': bytesOf,
    'byte[] getBytes(Charset)': bytesOf,
    ...constants('Comparator', { CASE_INSENSITIVE_ORDER: { compare: compareIgnoringCase } }),
  },
);

/** The types that `append` and `insert` accept, and how each is converted to text. */
const appendable: Record<string, (value: never) => string> = {
  Object: textOf,
  'String?': textOf,
  double: textOf,
  float: floatText,
  long: String,
  int: String,
  boolean: String,
  char: character,
  'char[]': ofCharacters,
};

defineClass(
  'StringBuilder',
  ['java.lang.StringBuilder', 'java.lang.StringBuffer'],
  { parents: ['CharSequence'], heldBy: StringBuilder },
  {
    'new(CharSequence=)': (text = '') => new StringBuilder(String(text)),
    'new(int)': () => new StringBuilder(),
    'StringBuilder append(CharSequence,int,int)': (self, text, from, to) =>
      self.append(substring(String(text), from, to)),
    'StringBuilder append(char[],int,int)': (self, codes, from, count) => self.append(ofCharacters(codes, from, count)),
    'StringBuilder appendCodePoint(int)': (self, code) => self.append(String.fromCodePoint(code)),
    'StringBuilder replace(int,int,String)': (self, from, to, text) => self.replace(from, to, text),
    'StringBuilder delete(int,int)': (self, from, to) => self.replace(from, to, ''),
    'StringBuilder deleteCharAt(int)': (self, index) =>
      self.replace(index, index + substring(self.text, index, index + 1).length, ''),
    'void setCharAt(int,char)': (self, index, code) => self.replace(index, index + 1, character(code)),
    'void setLength(int)': (self, length) => (self.text = substring(self.text.padEnd(length, '\0'), 0, length)),
    'StringBuilder reverse()': (self) => self.replace(0, Infinity, [...self.text].reverse().join('')),
    ...(Object.fromEntries(
      Object.entries(appendable).flatMap(([type, text]): [string, unknown][] => [
        [`StringBuilder append(${type})`, (self: StringBuilder, value: never) => self.append(text(value))],
        [
          `StringBuilder insert(int,${type})`,
          (self: StringBuilder, at: number, value: never) => self.replace(at, at, text(value)),
        ],
      ]),
    ) as object),
  },
);

class StringTokenizer {
  readonly tokens: string[] = [];

  constructor(text: string, delimiters = ' \t\n\r\f', keepsDelimiters = false) {
    let token = '';
    for (const each of text) {
      const isDelimiter = delimiters.includes(each);
      if (isDelimiter) this.tokens.push(token, keepsDelimiters ? each : '');
      token = isDelimiter ? '' : token + each;
    }
    this.tokens = [...this.tokens, token].filter(Boolean);
  }
}

declare module './signatures.js' {
  interface Held {
    StringTokenizer: StringTokenizer;
  }
}

defineClass(
  'StringTokenizer',
  'java.util.StringTokenizer',
  { heldBy: StringTokenizer },
  {
    'new(String,String=,boolean=)': (...values) => new StringTokenizer(...values),
    'boolean hasMoreTokens|hasMoreElements()': ({ tokens }) => tokens.length > 0,
    'String nextToken|nextElement()': ({ tokens }) => tokens.shift() ?? raise('NoSuchElementException'),
    'int countTokens()': ({ tokens }) => tokens.length,
  },
);

defineClass(
  'Charset',
  'java.nio.charset.Charset',
  {},
  {
    'static Charset forName(String)': (name) => charsetOf(name).name,
    'static Charset defaultCharset()': () => charsetOf().name,
    'String name|displayName()': String,
  },
);

defineClass(
  'StandardCharsets',
  'java.nio.charset.StandardCharsets',
  {},
  {
    ...constants(
      'Charset',
      Object.fromEntries(
        ['UTF_8', 'UTF_16', 'UTF_16BE', 'UTF_16LE', 'ISO_8859_1', 'US_ASCII'].map((name) => [
          name,
          name.replaceAll('_', '-'),
        ]),
      ),
    ),
  },
);

defineClass(
  'NormalizerForm',
  'java.text.Normalizer.Form',
  {},
  namedConstants('NormalizerForm', ['NFC', 'NFD', 'NFKC', 'NFKD']),
);

defineClass(
  'Normalizer',
  'java.text.Normalizer',
  {},
  {
    'static String normalize(CharSequence,NormalizerForm)': (text, form) => String(text).normalize(form),
    'static boolean isNormalized(CharSequence,NormalizerForm)': (text, form) =>
      String(text).normalize(form) === String(text),
  },
);
