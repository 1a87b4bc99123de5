import { Decimal } from '../../../../values/decimal.js';
import { javaDoubleText } from '../../../../values/digits.js';

/** A number with a fraction, an exponent or more digits than a double holds. Other numbers are plain `number`s. */
export class JsonNumber {
  constructor(readonly source: string) {}

  /** As Java prints a double, unless that would lose a digit. */
  toString(): string {
    const { source } = this;
    if (source.length > 18 || !/[.eE]/.test(source)) return source;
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

/** A string literal, with the escapes that Kettle writes. */
export const quoted = (text: string): string => `"${text.replace(ESCAPED, escape)}"`;

export function jsonText(value: Json): string {
  if (typeof value === 'string') return quoted(value);
  if (Array.isArray(value)) return `[${value.map(jsonText).join()}]`;
  if (value instanceof Map) return `{${[...value].map(([key, item]) => `${quoted(key)}:${jsonText(item)}`).join()}}`;
  return String(value);
}
