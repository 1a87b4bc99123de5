import { MINUTE } from '../../../values/time-units.js';
import { localZone } from '../../shared/masks.js';

const ISO = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;
/** A number, a sign or separator, or a word. Spaces, commas and a hyphen without a following digit are skipped. */
const TOKEN = /(\d+)|([/:+]|-(?=\d))|([^\0- ,-][a-z]*)/gi;

const weekdays = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];
const months = 'january february march april may june july august september october november december'.split(' ');
const zoneHours = { gmt: 0, utc: 0, est: -5, edt: -4, cst: -6, cdt: -5, mst: -7, mdt: -6, pst: -8, pdt: -7 };
/** A word may be shortened to two letters or more. The first match in this list wins. */
const words = ['am', 'pm', ...weekdays, ...months, ...Object.keys(zoneHours)];

type Part = 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second';

/** The parts of a date that have been read so far. Each method returns false if its token is not valid there. */
class DateParts {
  readonly parts: Partial<Record<Part, number>> = {};
  /** Minutes ahead of UTC. */
  offset: number | undefined;
  #hasSignedOffset = false;

  /** `before` is the last sign or separator, and `after` the next character. */
  takeNumber(number: number, before: string, after = ' '): boolean {
    const { year, month, day, hour, minute } = this.parts;
    const endsHere = after <= ' ' || after === ',';
    if (before === '+' || before === '-') return this.#takeOffset(before === '+' ? 1 : -1, number);
    if (number >= 70 || (before === '/' && month !== undefined && day !== undefined && year === undefined))
      return (endsHere || after === '/') && this.#fill(number < 100 ? number + 1900 : number, 'year');
    if (after === ':') return this.#fill(number, 'hour', 'minute');
    if (after === '/') return this.#fill(number, 'month', 'day');
    if (!endsHere && after !== '-') return false;
    if (this.#hasSignedOffset && number < 60) {
      this.offset = (this.offset ?? 0) + (Number(this.offset) > 0 ? number : -number);
      return true;
    }
    if (hour === undefined) return this.#fill(number, 'day');
    return this.#fill(number, minute === undefined ? 'minute' : 'second', 'day');
  }

  takeWord(written: string): boolean {
    const word = written.length > 1 ? words.find((each) => each.startsWith(written.toLowerCase())) : undefined;
    if (word === undefined) return false;
    if (months.includes(word)) return this.#fill(months.indexOf(word) + 1, 'month');
    if (word in zoneHours) this.offset = 60 * zoneHours[word as keyof typeof zoneHours];
    if (word !== 'am' && word !== 'pm') return true;
    const { hour = Infinity } = this.parts;
    this.parts.hour = (hour % 12) + (word === 'pm' ? 12 : 0);
    return hour <= 12;
  }

  #takeOffset(sign: number, number: number): boolean {
    if (this.offset) return false;
    this.#hasSignedOffset = true;
    this.offset = sign * (number < 24 ? 60 * number : 60 * Math.floor(number / 100) + (number % 100));
    return true;
  }

  /** Fills the first of `choices` that is still empty. */
  #fill(number: number, ...choices: Part[]): boolean {
    const empty = choices.find((part) => this.parts[part] === undefined);
    if (empty) this.parts[empty] = number;
    return empty !== undefined;
  }
}

/** Text in parentheses, which may be nested, is a comment. */
function withoutComments(text: string): string {
  const shorter = text.replace(/\([^()]*(\)|$)/g, ' ');
  return shorter === text ? text : withoutComments(shorter);
}

/**
 * Rhino's Date.parse, which is far stricter than V8's. It needs a year, a month and a day, as in `2024/01/05`,
 * `1/5/2024` or `5 Jan 2024`. Of ISO 8601 it knows only the form that `toISOString` writes.
 */
export function parseDateText(written: string): number {
  if (ISO.test(written)) {
    const time = Date.parse(written);
    return !Number.isNaN(time) && new Date(time).toISOString() === written ? time : NaN;
  }
  const text = withoutComments(written);
  const date = new DateParts();
  let before = '';
  for (const { 0: token, 1: digits, 2: sign, index } of text.matchAll(TOKEN)) {
    if (sign) before = sign;
    else if (digits) {
      if (!date.takeNumber(Number(digits), before, text[index + token.length])) return NaN;
      before = '';
    } else if (!date.takeWord(token)) return NaN;
  }

  const { year = NaN, month = NaN, day = NaN, hour = 0, minute = 0, second = 0 } = date.parts;
  const wall = month === 0 ? NaN : Date.UTC(year, month - 1, day, hour, minute, second);
  if (Number.isNaN(wall)) return NaN;
  return date.offset === undefined ? localZone().toInstant(wall) : wall - date.offset * MINUTE;
}
