import { randomBytes, randomInt } from 'node:crypto';
import { comparator } from '../../values/compare.js';
import type { Field } from '../../values/field.js';
import { fromJson, toJson } from '../../values/json.js';
import { epochMillis } from '../../values/timestamp.js';
import type { Row, Timestamp, Value } from '../../values/value.js';
import { DAY } from '../../values/zone.js';
import type { Rows } from './rows.js';

/** After this many replacements that are taken, a longer one is tried. */
const TRIES = 50;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

/**
 * Random letters and digits in place of those of a text. A number neither starts nor ends with 0, so that it is written
 * in one way only, and it does not start with 9, so that a long one still fits an Integer.
 */
function scrambled(text: string, extraLength: number): string {
  const padded = text + (/\d$/.test(text) ? '1' : 'a').repeat(extraLength);
  return padded.replace(/(\p{N}+)|\p{L}/gu, (_, digits?: string) => {
    if (!digits) return String.fromCharCode(randomInt(97, 123));
    const digitAt = (i: number): number => (i === 0 || i === digits.length - 1 ? randomInt(1, 9) : randomInt(10));
    return Array.from(digits, (_digit, i) => digitAt(i)).join('');
  });
}

/**
 * Replaces values with random ones of the same form. Equal values get equal replacements, whatever their field, and
 * different ones get different replacements. Nothing is derived from the value, so a replacement cannot be turned back.
 */
export class Masks {
  readonly #replacements = new Map<string, string>();
  readonly #taken = new Set<string>();
  readonly #texts = new Set<string>();

  /** Masks the fields at some indexes. Rows that were in order stay so, as a merge needs. */
  apply({ layout, rows }: Rows, indexes: readonly number[]): Rows {
    const masked = rows.map((row) =>
      row.map((value, i) => (value !== null && indexes.includes(i) ? this.#mask(value, layout.fields[i]) : value)),
    );
    return { layout, rows: masked.sort(orderOf({ layout, rows })) };
  }

  /** Whether a value is a text that has been masked in some field. */
  hasMasked(value: Value): boolean {
    return typeof value === 'string' && this.#texts.has(value);
  }

  #mask(value: Value, { name, type }: Field): Value {
    const text = String(toJson(value, type));
    const replace = (make: (extra: number) => string): Value => fromJson(this.#replacement(text, make), type);
    switch (type) {
      case 'String':
        if (/\p{L}/u.test(text)) this.#texts.add(text);
        return this.#maskText(text);
      case 'Integer':
      case 'BigNumber':
      case 'Number':
        return fromJson(
          text.replace(/\d[\d.]*/, (digits) => this.#maskText(digits.replace(/\.0*$|(\.\d*[1-9])0+$/, '$1'))),
          type,
        );
      case 'Date':
      case 'Timestamp': {
        const instant = epochMillis(value as Timestamp);
        const shifted = (extra: number): string => String(instant + randomInt(-365 - extra, 366 + extra) * DAY);
        const moved = new Date(Number(this.#replacement(String(instant), shifted, 'time')));
        return fromJson(text.replace(/^.*T/, moved.toISOString().replace(/T.*/, 'T')), type);
      }
      case 'Binary':
        return replace((extra) => randomBytes((value as Uint8Array).length + extra).toString('base64'));
      case 'Internet Address':
        return replace(() => `10.${randomBytes(3).join('.')}`);
      default:
        throw new Error(`The field "${name}" cannot be masked, because it is a ${type}.`);
    }
  }

  /** Case and surrounding spaces are kept apart, so that keys which are trimmed or compared without case still join. */
  #maskText(text: string): string {
    if (!LETTER_OR_DIGIT.test(text)) return text;
    return text.replace(/\S(.*\S)?/s, (trimmed) => {
      const lower = trimmed.toLowerCase();
      const original = [...trimmed];
      const isUpper = (letter = ''): boolean => letter !== letter.toLowerCase();
      const replacement = this.#replacement(lower, (extra) => scrambled(lower, extra));
      return Array.from(replacement, (each, i) => (isUpper(original[i]) ? each.toUpperCase() : each)).join('');
    });
  }

  #replacement(original: string, make: (extra: number) => string, kind = ''): string {
    const known = this.#replacements.get(kind + '\0' + original);
    if (known !== undefined) return known;
    for (let tries = 0; ; tries++) {
      const made = make(Math.floor(tries / TRIES));
      if (made === original || this.#taken.has(kind + '\0' + made)) continue;
      this.#taken.add(kind + '\0' + made);
      this.#replacements.set(kind + '\0' + original, made);
      return made;
    }
  }
}

/** The order that some rows are in, by as many of their fields as are in ascending order. */
function orderOf({ layout, rows }: Rows): (a: Row, b: Row) => number {
  const comparators = layout.fields.map(comparator);
  const by =
    (keys: readonly number[]) =>
    (a: Row, b: Row): number =>
      keys.reduce((order, key) => order || comparators[key](a[key], b[key]), 0);
  const keys: number[] = [];
  const continuesOrder = (key: number): boolean =>
    !keys.includes(key) && rows.every((row, i) => i === 0 || by([...keys, key])(rows[i - 1], row) <= 0);
  const nextKey = (): number => comparators.findIndex((_, key) => continuesOrder(key));
  for (let key = nextKey(); key >= 0; key = nextKey()) keys.push(key);
  return by(keys);
}
