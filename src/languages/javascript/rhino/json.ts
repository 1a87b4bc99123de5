import { Decimal } from '../../../values/decimal.js';
import { EXACT_DIGITS, LargeNumber } from '../large-numbers.js';
import { define, type Global } from './define.js';
import { hasPlaceholders, hidePlaceholders, inOrder, isIndex, PLACEHOLDER } from './key-order.js';

type Converter = (this: unknown, key: string, value: unknown) => unknown;

const STRING = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"`;
/** A number, or a string with the colon after it if it is a key. */
const TOKEN = new RegExp(`(${STRING})(\\s*:)?|-?[\\d.][\\d.eE+-]*`, 'g');
const TRAILING_COMMA = new RegExp(`(${STRING})|(?<![[{,]\\s*),(?=\\s*[\\]}])`, 'g');

/**
 * Adds markers to JSON text for what V8's parser would lose: the order of numeric keys and the digits of large
 * integers.
 */
function withMarkers(text: string, keepsOrder: boolean): string {
  return text.replace(TOKEN, (token, string?: string, colon?: string) => {
    if (string === undefined) {
      const isLarge = /^-?[1-9]\d+$/.test(token) && !Number.isSafeInteger(Number(token));
      return isLarge ? JSON.stringify(EXACT_DIGITS + token) : token;
    }
    const key = string.slice(1, -1);
    return keepsOrder && colon && isIndex(key) ? `${JSON.stringify(PLACEHOLDER + key)}:0,${token}` : token;
  });
}

const reviving = (reviver: unknown, onLarge: () => void): Converter =>
  function (key, parsed) {
    if (key.startsWith(PLACEHOLDER)) return parsed;
    let value = parsed;
    if (typeof value === 'object' && value !== null) hidePlaceholders(value);
    if (typeof value === 'string' && value.startsWith(EXACT_DIGITS)) {
      value = new LargeNumber(Decimal.parse(value.slice(EXACT_DIGITS.length)) as Decimal);
      onLarge();
    }
    return typeof reviver === 'function' ? (reviver as Converter).call(this, key, value) : value;
  };

/**
 * Installs Rhino's JSON, which keeps the order of keys and allows a trailing comma. Large integers also keep their
 * digits.
 */
export function installJson(global: Global, keepsOrder: boolean, onLarge: () => void): void {
  const { parse, stringify } = global.JSON;
  const needsMarkers = keepsOrder ? /\d{16}|\d"\s*:/ : /\d{16}/;
  const read = (text: string, reviver?: Converter): unknown => {
    const changed = needsMarkers.test(text) ? withMarkers(text, keepsOrder) : text;
    return parse(changed, changed === text ? reviver : reviving(reviver, onLarge));
  };

  define(global.JSON, {
    parse(given: unknown, reviver?: Converter): unknown {
      const text = String(given);
      try {
        return read(text, reviver);
      } catch (error) {
        const withoutTrailingCommas = text.replace(TRAILING_COMMA, '$1');
        if (withoutTrailingCommas === text) throw error;
        return read(withoutTrailingCommas, reviver);
      }
    },
    stringify(value: unknown, replacer?: unknown, indent?: number): string | undefined {
      const ordering: Converter = function (key, each) {
        return inOrder(typeof replacer === 'function' ? (replacer as Converter).call(this, key, each) : each);
      };
      const isPlain = Array.isArray(replacer) || !hasPlaceholders();
      const text = stringify(value, isPlain ? (replacer as Converter) : ordering, indent) as string | undefined;
      return text?.replace(/"\\u0000=(-?[\d.]+)"/g, '$1');
    },
  });
}
