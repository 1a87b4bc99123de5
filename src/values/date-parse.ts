import { splitWall, wallTime } from './calendar.js';
import { isNumericToken, type DateMask, type DateToken } from './date-mask.js';
import { DateParts, partOf } from './date-parts.js';
import { POWERS_OF_TEN } from './digits.js';
import { platform } from './platform.js';
import { codeAt, digitValue } from './text.js';
import { timestampOf } from './timestamp.js';
import type { Timestamp } from './value.js';
import { matchZoneName } from './zone-names.js';
import { DAY, HOUR, MINUTE } from './zone.js';

const readers = new WeakMap<DateMask, DateReader>();

/** Reads the date that starts a text, as SimpleDateFormat does; undefined if there is none. */
export function parseDate(text: string, mask: DateMask, isLenient = mask.lenient): Timestamp | undefined {
  let reader = readers.get(mask);
  if (!reader) readers.set(mask, (reader = new DateReader(mask)));
  return reader.read(text, isLenient);
}

/** A month's, day's, era's or half-day's name in lower case, its length as written, and its number. */
interface Name {
  lower: string;
  length: number;
  value: number;
}

/** The names that a letter reads, in the order to try them: list by list, the longest first. */
function namesOf(letter: string, { locale }: DateMask): Name[] {
  const months = [locale.months, locale.loneMonths, locale.shortMonths, locale.loneShortMonths];
  const lists = { G: [locale.eras], a: [locale.halfDays], E: [locale.days, locale.shortDays] }[letter] ?? months;
  const first = letter === 'G' || letter === 'a' ? 0 : 1;
  return lists.flatMap((names) =>
    names
      .map((name, i) => ({ lower: name.toLowerCase(), length: name.length, value: first + i }))
      .filter(({ length }) => length)
      .sort((a, b) => b.length - a.length),
  );
}

/** The limit of a letter that counts from 1 and whose highest value stands for 0. It is 0 for all other letters. */
function highestValueOf(letter: string): number {
  if (letter === 'k') return 24;
  if (letter === 'h') return 12;
  return letter === 'u' ? 7 : 0;
}

class DateReader {
  readonly #parts: DateParts;
  readonly #tokenReaders: (() => boolean)[];
  #text = '';
  #isLenient = false;
  #at = 0;
  #offset: number | undefined;
  #extraNanos = 0;
  #twoDigitYear = false;

  constructor(private readonly mask: DateMask) {
    this.#parts = new DateParts(mask);
    this.#tokenReaders = mask.tokens.map((token, i) => this.#tokenReader(token, mask.tokens[i + 1]));
  }

  read(text: string, isLenient: boolean): Timestamp | undefined {
    this.#isLenient = isLenient;
    this.#text = text;
    this.#at = 0;
    this.#twoDigitYear = false;
    return this.#tokenReaders.every((read) => read()) ? this.#resolve() : undefined;
  }

  #tokenReader(token: DateToken, next: DateToken | undefined): () => boolean {
    const { letter, literal } = token;
    const part = partOf(letter);
    if (!letter) return () => this.#takeLiteral(literal);
    if ('zZX'.includes(letter)) return () => this.#takeZone(token);
    const isFollowedByNumber = next !== undefined && isNumericToken(next);
    if (isNumericToken(token)) return () => this.#takeNumber(token, part, isFollowedByNumber);
    const names = namesOf(letter, this.mask);
    return () => this.#takeName(part, names);
  }

  /** The code of the next character, or -1 at the end. */
  get #next(): number {
    return this.#at < this.#text.length ? codeAt(this.#text, this.#at) : -1;
  }

  #skipBlanks(): void {
    while (this.#next === 32 || this.#next === 9) this.#at++;
  }

  #takeLiteral(literal: string): boolean {
    for (let i = 0; i < literal.length; i++, this.#at++) if (this.#next !== literal.charCodeAt(i)) return false;
    return true;
  }

  #takeNumber({ letter, count }: DateToken, part: string, isFollowedByNumber: boolean): boolean {
    const { mask } = this;
    const text = this.#text;
    const end = isFollowedByNumber ? this.#at + count : text.length;
    if (end > text.length) return false;
    this.#skipBlanks();
    const negative = this.#next === 45;
    const start = negative ? ++this.#at : this.#at;
    let value = 0;
    for (let digit; this.#at < end && (digit = digitValue(codeAt(text, this.#at))) >= 0; this.#at++)
      value = value * 10 + digit;
    const length = this.#at - start;
    if (length === 0 || value >= 2 ** 31) return false;
    if (negative) value = -value;
    if (letter === 'S' && mask.fractional) {
      if (length > 9 || negative) return false;
      const nanos = value * POWERS_OF_TEN[9 - length];
      this.#extraNanos = nanos % 1e6;
      return this.#parts.set(part, Math.floor(nanos / 1e6));
    }
    if ((letter === 'y' || letter === 'Y') && count <= 2 && length === 2 && !negative) {
      const earliest = wallTime(platform.now(), mask.zone).year - 80;
      this.#twoDigitYear = value === earliest % 100;
      return this.#parts.set(part, earliest + ((value - (earliest % 100) + 100) % 100));
    }
    const highest = highestValueOf(letter);
    if (highest && !this.#isLenient && (value < 1 || value > highest)) return false;
    if (letter === 'u') return this.#parts.set(part, (value % 7) + 1);
    return this.#parts.set(part, value === highest ? 0 : value);
  }

  #takeName(part: string, names: readonly Name[]): boolean {
    const rest = this.#text.slice(this.#at, this.#at + 32).toLowerCase();
    const initial = rest.charCodeAt(0);
    const name = names.find(({ lower }) => codeAt(lower, 0) === initial && rest.startsWith(lower));
    this.#at += name?.length ?? 0;
    return name !== undefined && this.#parts.set(part, name.value);
  }

  #takeZone({ letter, count }: DateToken): boolean {
    this.#skipBlanks();
    const rest = this.#text.slice(this.#at);
    const isoForm = [/^Z|^([+-])(\d\d)/, /^Z|^([+-])(\d\d)(\d\d)/, /^Z|^([+-])(\d\d):(\d\d)/][count - 1];
    const match =
      letter === 'X'
        ? isoForm.exec(rest)
        : (/^([+-])(\d\d)(\d\d)/.exec(rest) ?? /^GMT([+-])(\d\d?):(\d\d)|^GMT(?![+-])/i.exec(rest));
    if (match) {
      const [whole, sign, hours = 0, minutes = 0] = match;
      this.#at += whole.length;
      this.#offset = (sign === '-' ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
      return Number(hours) < 24 && Number(minutes) < 60;
    }
    const named = letter === 'X' || /^GMT/i.test(rest) ? undefined : matchZoneName(rest, this.mask.zone);
    this.#at += named?.length ?? 0;
    this.#offset = named?.offset;
    return named !== undefined;
  }

  #resolve(): Timestamp | undefined {
    const { zone } = this.mask;
    const parts = this.#parts;
    const wall = parts.wall();
    const instant = this.#offset === undefined ? zone.toInstant(wall) : wall - this.#offset;
    if (this.#twoDigitYear && instant < platform.now() - 80 * 365.2425 * DAY) {
      // The two digits of the year eighty years back can fall on either side of today.
      this.#twoDigitYear = false;
      const letter = parts.has('y') ? 'y' : 'Y';
      parts.set(letter, parts.get(letter) + 100);
      return this.#resolve();
    }
    const isValid =
      this.#isLenient || parts.agreeWith(this.#offset === undefined ? wallTime(instant, zone) : splitWall(wall));
    return isValid ? timestampOf(instant, this.#extraNanos) : undefined;
  }
}
