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

/** The layout of a mask that has only fixed-width numbers with ASCII between them. The index of a missing part is -1. */
export interface FixedShape {
  size: number;
  /** The text with a zero for each digit. */
  template: string;
  /** For each character that is not a digit, its index times 256 plus its code. */
  literals: number[];
  yearAt: number;
  monthAt: number;
  dayAt: number;
  hourAt: number;
  minuteAt: number;
  secondAt: number;
  fractionAt: number;
  fractionWidth: number;
}

export function fixedShape({ tokens, fractional }: DateMask): FixedShape | undefined {
  const widths = [4, 2, 2, 2, 2, 2, 3];
  const starts = widths.map(() => -1);
  let template = '';
  for (const { letter, count, literal } of tokens) {
    const slot = 'yMdHmsS'.indexOf(letter);
    if (letter === 'S' && fractional && count <= 9) widths[slot] = count;
    if (letter ? count !== widths[slot] || starts[slot] >= 0 : /[^ -/:-~]/.test(literal)) return undefined;
    if (letter) starts[slot] = template.length;
    template += literal || '0'.repeat(count);
  }
  const [yearAt, monthAt, dayAt, hourAt, minuteAt, secondAt, fractionAt] = starts;
  const literals = [...Buffer.from(template)].flatMap((code, i) => (code === 48 ? [] : [256 * i + code]));
  const places = { yearAt, monthAt, dayAt, hourAt, minuteAt, secondAt, fractionAt };
  return { size: template.length, template, literals, ...places, fractionWidth: widths[6] };
}
