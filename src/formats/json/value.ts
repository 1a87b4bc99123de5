import { Decimal } from '../../values/decimal.js';
import { javaDoubleText } from '../../values/digits.js';

/** With up to 15 digits, Java prints a number of this form unchanged, except for its trailing zeros. */
const PLAIN = /^(-?[1-9]\d{0,6}\.\d+?)0*$/;

/** A number with a fraction, an exponent or more digits than a double holds. Other numbers are plain `number`s. */
export class JsonNumber {
  constructor(readonly source: string) {}

  /** Prints the number as Java prints a double, unless that would lose a digit. */
  toString(): string {
    const { source } = this;
    if (!/[.eE]/.test(source)) return source;
    if (source.length > 18) return Decimal.parse(source)?.toJavaString() ?? source;
    const plain = source.length <= 16 && PLAIN.exec(source);
    if (plain) return plain[1];
    const printed = javaDoubleText(Number(source));
    const exact = Decimal.parse(source);
    return exact && Decimal.parse(printed)?.compare(exact) === 0 ? printed : source;
  }
}

/** Objects are Maps, which keep keys that look like numbers in the source's order. */
export type Json = null | boolean | number | string | JsonNumber | Json[] | Map<string, Json>;

const ESCAPED = /["\\/\x00-\x1f\x7f-\x9f\u2000-\u20ff]/g;
const SHORT_ESCAPES: Record<string, string> = {
  '"': '"',
  '\\': '\\',
  '/': '/',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
};

const escape = (character: string): string =>
  `\\${SHORT_ESCAPES[character] ?? `u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`}`;

const NEEDS_ESCAPE = new RegExp(ESCAPED.source);

/** Escapes the same characters as Kettle does. */
export const escapeJson = (text: string): string => (NEEDS_ESCAPE.test(text) ? text.replace(ESCAPED, escape) : text);

const UNESCAPED = new Map([
  ...Object.entries(SHORT_ESCAPES).map(([character, letter]) => [letter, character] as const),
  ["'", "'"],
]);

/** Decodes the escapes in a string. A backslash that starts no escape is replaced by `backslash`. */
export const unescaped = (raw: string, backslash = '\\'): string =>
  raw.replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|[^])/g, (_, escape: string) =>
    escape.length > 1
      ? String.fromCharCode(parseInt(escape.slice(1), 16))
      : (UNESCAPED.get(escape) ?? backslash + escape),
  );

export const quoted = (text: string): string => `"${escapeJson(text)}"`;

export function jsonText(value: Json): string {
  if (typeof value === 'string') return quoted(value);
  if (Array.isArray(value)) return `[${value.map(jsonText).join()}]`;
  if (value instanceof Map) return `{${[...value].map(([key, item]) => `${quoted(key)}:${jsonText(item)}`).join()}}`;
  return String(value);
}
