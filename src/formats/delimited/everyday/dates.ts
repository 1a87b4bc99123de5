import { fixedShape, type DateMask, type FixedShape } from '../../../values/date-mask.js';
import { quickDateParser } from '../../../values/date-parse-quick.js';
import type { Field } from '../../../values/field.js';
import { dateMaskOf } from '../../../values/format.js';
import { DAY, MINUTE, UNSTEADY } from '../../../values/zone.js';
import type { Naming, ValueCode } from './value-code.js';

const DAY_SLOTS = 4096;
/** A slot holds the day's text in three words, and then its midnight in minutes. */
const SLOT_WORDS = 4;
const MOST_CHARACTERS = 30;

/** Remembers days by their text, since a column has few of them. Only the pages that are written use memory. */
class Days {
  readonly slots = new Int32Array(SLOT_WORDS * DAY_SLOTS);

  constructor(
    private readonly mask: DateMask,
    private readonly size: number,
    private readonly parse = quickDateParser(mask),
  ) {}

  /** Fills a slot with the day of a date, and tells whether it could. The clocks must not change around that day. */
  learn(bytes: Buffer, start: number, slot: number, ...words: number[]): boolean {
    const instant = this.parse?.(bytes, start, start + this.size);
    if (typeof instant !== 'number') return false;
    const { zone } = this.mask;
    const day = Math.floor(zone.toWall(instant) / DAY) | 0;
    const offset = zone.steadyOffset(day);
    const midnight = (day * DAY - offset) / MINUTE;
    if (offset === UNSTEADY || midnight !== (midnight | 0)) return false;
    this.slots.set([...words, midnight], slot);
    return true;
  }
}

/** The code for the number in some characters of a text, whose words start at the given offsets and have the given name. */
function digitsCode(name: string, offsets: number[], at: number, width: number): string {
  const digits = Array.from({ length: width }, (_, i) => {
    const word = offsets.findLastIndex((offset) => offset <= at + i);
    return `((${name}${word} >> ${8 * (at + i - offsets[word])}) & 15) * ${10 ** (width - 1 - i)}`;
  });
  return `(${digits.join(' + ')})`;
}

/** Sets `slot` to that of the day. */
function dayCode({ yearAt, monthAt, dayAt }: FixedShape, dayLength: number, days: Days, name: Naming): string {
  const offsets = [0, 4, dayLength - 4];
  const number = (at: number, width: number): string => digitsCode('day', offsets, at, width);
  // No two days of ten years share a slot.
  const place = `31 * (12 * ${number(yearAt + 3, 1)} + ${number(monthAt, 2)}) + ${number(dayAt, 2)}`;
  const isOther = offsets.map((_, i) => `${name(days.slots)}[slot + ${i}] !== day${i}`).join(' || ');
  return `
    const ${offsets.map((offset, i) => `day${i} = view.getInt32(start + ${offset}, true)`).join()};
    const slot = ${SLOT_WORDS} * ((${place}) & ${DAY_SLOTS - 1});
    if ((${isOther} || day0 === 0) && !${name(days)}.learn(bytes, start, slot, day0, day1, day2)) break;`;
}

/** Sets `time` to the milliseconds from midnight. Any digits beyond those must be zeros. */
function timeCode(shape: FixedShape, dayLength: number): string {
  const { size, template, hourAt, minuteAt, secondAt, fractionAt, fractionWidth } = shape;
  const offsets: number[] = [];
  for (let offset = dayLength; offset < size; offset += 4) offsets.push(Math.min(offset, size - 4));

  // Without the template, a digit is its value and any other character is 0. Adding the room sets the top bit if it is more.
  const mayBeDigit = (at: number): boolean =>
    template[at] === '0' && !(fractionAt >= 0 && at >= fractionAt + 3 && at < fractionAt + fractionWidth);
  const room = Buffer.from(Array.from(template, (_, at) => (mayBeDigit(at) ? 0x7f - 9 : 0x7f)));
  const words = offsets.map(
    (offset, i) => `
      const time${i} = view.getInt32(start + ${offset}, true) ^ ${Buffer.from(template).readInt32LE(offset)};
      if (((time${i} + ${room.readInt32LE(offset)}) | time${i}) & 0x80808080) break;`,
  );

  const number = (at: number, width = 2): string => (at < 0 ? '0' : digitsCode('time', offsets, at, width));
  const milliDigits = Math.min(fractionWidth, 3);
  return `${words.join('')}
    const hour = ${number(hourAt)}, minute = ${number(minuteAt)}, second = ${number(secondAt)};
    if (hour > 23 || minute > 59 || second > 59) break;
    const time = ((hour * 60 + minute) * 60 + second) * 1000 + ${number(fractionAt, milliDigits)} * ${10 ** (3 - milliDigits)};`;
}

const formatOf = ({ pattern, zone, fractional }: DateMask): string => `${fractional} ${zone.id} ${pattern}`;

/** Makes the code for a reader's dates. Columns of one format share their days, and so their code. */
export class DateCodes {
  readonly #daysByFormat = new Map<string, Days>();

  constructor(
    private readonly separator: string,
    private readonly name: Naming,
  ) {}

  /** The mask must have a whole day in 8 to 12 characters, and then only the time. It throws for an illegal one. */
  of(field: Field, written: Field | undefined): ValueCode | undefined {
    const mask = dateMaskOf(field);
    const shape = fixedShape(mask);
    if (!shape || shape.size > MOST_CHARACTERS || shape.template.includes(this.separator)) return undefined;
    const { size, yearAt, monthAt, dayAt, hourAt, minuteAt, secondAt, fractionAt } = shape;
    const dayLength = Math.max(yearAt + 4, monthAt + 2, dayAt + 2);
    const isDayFirst = [hourAt, minuteAt, secondAt, fractionAt].every((at) => at < 0 || at >= dayLength);
    if (Math.min(yearAt, monthAt, dayAt) < 0 || dayLength > 12 || !isDayFirst) return undefined;

    const days = this.#daysByFormat.get(formatOf(mask)) ?? new Days(mask, size);
    this.#daysByFormat.set(formatOf(mask), days);
    const time = size > dayLength ? timeCode(shape, dayLength) : 'const time = 0;';
    return {
      scan: `
        let instant = 0;
        if (bytes[start] >= 48 && bytes[start] <= 57) {
          ${dayCode(shape, dayLength, days, this.name)}
          ${time}
          instant = ${this.name(days.slots)}[slot + 3] * ${MINUTE} + time;
          end = (start + ${size}) | 0;
        }`,
      value: 'instant',
      isAsWritten: String(written !== undefined && formatOf(dateMaskOf(written)) === formatOf(mask)),
    };
  }
}
