import { localeNamed, type Locale } from './locale.js';
import { ValueError } from './value.js';
import { zoneNamed, type Zone } from './zone.js';

/** A run of one pattern letter, or literal text when `letter` is ''. */
export interface DateToken {
  letter: string;
  count: number;
  literal: string;
}

/** A parsed SimpleDateFormat. */
export interface DateMask {
  pattern: string;
  tokens: DateToken[];
  locale: Locale;
  zone: Zone;
  lenient: boolean;
  /** Whether `S` is a fraction of a second, as for a Timestamp, or a count of milliseconds. */
  fractional: boolean;
}

export interface DateMaskOptions {
  locale?: string;
  zone?: string;
  lenient?: boolean;
  fractional?: boolean;
}

export function dateMask(pattern: string, options: DateMaskOptions = {}): DateMask {
  const tokens: DateToken[] = [];
  for (const [text, letter, quoted] of pattern.matchAll(/([A-Za-z])\1*|''|'((?:[^']|'')+)'|[^]/g)) {
    const illegalLetter = letter && (!'GyYMLwWDdFEuaHkKhmsSzZX'.includes(letter) || text.startsWith('XXXX'));
    if (illegalLetter) throw new ValueError(`The date mask "${pattern}" has the illegal pattern "${text}".`);
    if (text === "'") throw new ValueError(`The date mask "${pattern}" has a quote that is not closed.`);
    const literal = letter ? '' : (quoted ?? text).replaceAll("''", "'");
    tokens.push({ letter: letter ?? '', count: letter ? text.length : 0, literal });
  }
  const { locale, zone, lenient = false, fractional = false } = options;
  return { pattern, tokens, locale: localeNamed(locale), zone: zoneNamed(zone), lenient, fractional };
}

export function isNumericToken({ letter, count }: DateToken): boolean {
  return letter === 'M' || letter === 'L' ? count < 3 : letter !== '' && !'GEazZX'.includes(letter);
}
