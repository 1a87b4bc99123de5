import { dayOfWeek, epochDayOf, firstWeekStart, type WallTime } from './calendar.js';
import { calendarField } from './date-format.js';
import type { DateMask } from './date-mask.js';
import { DAY, HOUR, MINUTE, SECOND } from './zone.js';

const ALIASES: Partial<Record<string, string>> = { L: 'M', k: 'H', h: 'K', u: 'E' };

/** The letter under which a pattern letter's value is kept. */
export const partOf = (letter: string): string => ALIASES[letter] ?? letter;

/** The parts of a date that a mask has read. Where they disagree, the last in the mask decides, as in Java's Calendar. */
export class DateParts {
  /** The values, by the character code of their letter. Parts that the mask lacks keep their defaults. */
  readonly #values = new Int32Array(128);
  /** The mask's letters, in the order of their last occurrence. */
  readonly #letters: string[];
  readonly #usesHalfDay: boolean;
  /** The letter by which the day is found; Y for a week date. */
  readonly #dayLetter: string | undefined;
  readonly #checked: string[];

  constructor(private readonly mask: DateMask) {
    const read = mask.tokens.map(({ letter }) => partOf(letter)).filter((letter) => !'zZX'.includes(letter));
    this.#letters = read.filter((letter, i) => read.lastIndexOf(letter) === i);
    this.#usesHalfDay = this.#lastIndexOf('K', 'a') > this.#lastIndexOf('H') || !this.has('H');
    this.#dayLetter = this.#lastIndexOf('Y') > this.#lastIndexOf('y') ? 'Y' : this.#decidingLetter();
    this.#checked = this.#letters.filter((letter) => this.#dayLetter !== 'Y' || !'yMdD'.includes(letter));
    for (const letter of 'GMdDwWF') this.set(letter, 1);
    this.set('y', 1970);
    this.set('E', mask.locale.firstDay);
  }

  has(letter: string): boolean {
    return this.#letters.includes(letter);
  }

  get(letter: string): number {
    return this.#values[letter.charCodeAt(0)];
  }

  set(letter: string, value: number): true {
    this.#values[letter.charCodeAt(0)] = value;
    return true;
  }

  /** The wall time that the parts add up to. A part out of its range rolls over. */
  wall(): number {
    const hour = this.#usesHalfDay ? this.get('K') + 12 * this.get('a') : this.get('H');
    return this.#epochDay() * DAY + hour * HOUR + this.get('m') * MINUTE + this.get('s') * SECOND + this.get('S');
  }

  agreeWith(time: WallTime): boolean {
    return this.#checked.every((letter) => calendarField(letter, time, this.mask) === this.get(letter));
  }

  /** The position of the last of some letters in the mask, or -1 if the mask lacks any of them. */
  #lastIndexOf(...letters: string[]): number {
    if (!letters.every((letter) => this.has(letter))) return -1;
    return this.#letters.findLastIndex((letter) => letters.includes(letter));
  }

  /** The letter of the last complete way to name a day in the mask, or else of the last partial one. */
  #decidingLetter(): string | undefined {
    if (!this.#letters.some((letter) => 'DwWFE'.includes(letter))) return 'd';
    const complete = [['d'], ['W', 'E'], ['F', 'E'], ['D'], ['w', 'E']].filter((way) => this.#lastIndexOf(...way) >= 0);
    const [last] = complete.sort((a, b) => this.#lastIndexOf(...b) - this.#lastIndexOf(...a));
    return last?.[0] ?? this.#letters.findLast((letter) => 'wWFE'.includes(letter));
  }

  #epochDay(): number {
    const year = this.get('G') === 0 ? 1 - this.get('y') : this.get('y');
    switch (this.#dayLetter) {
      case 'Y':
        return this.#inWeek(epochDayOf(this.get('Y'), 1, 1), this.get('w'));
      case 'D':
        return epochDayOf(year, 1, this.get('D'));
      case 'w':
        return this.#inWeek(epochDayOf(year, 1, 1), this.get('w'));
      case 'W':
        return this.#inWeek(epochDayOf(year, this.get('M'), 1), this.get('W'));
      case 'F':
      case 'E': {
        const monthStart = epochDayOf(year, this.get('M'), 1);
        return monthStart + 7 * (this.get('F') - 1) + ((this.get('E') - dayOfWeek(monthStart) + 7) % 7);
      }
      default:
        return epochDayOf(year, this.get('M'), this.get('d'));
    }
  }

  #inWeek(periodStart: number, week: number): number {
    const { locale } = this.mask;
    return firstWeekStart(periodStart, locale) + 7 * (week - 1) + ((this.get('E') - locale.firstDay + 7) % 7);
  }
}
