import { addMonths, dayOfWeek, daysInMonth, splitWall } from '../values/calendar.js';
import { dateFormatter } from '../values/date-format.js';
import { dateMask } from '../values/date-mask.js';
import { DAY, utc, zoneNamed } from '../values/zone.js';

/** The time that a run is scheduled for, as wall-clock time in the task's zone. The business date is the day before. */
export type ScheduleTime = number;

export const scheduleTimeAt = (instant: number, zone: string): ScheduleTime => zoneNamed(zone).toWall(instant);

export const businessDateOf = (time: ScheduleTime): string => new Date(time - DAY).toISOString().slice(0, 10);

export function scheduleTimeFor(businessDate: string): ScheduleTime {
  const time = Date.parse(`${businessDate}T00:00Z`) + DAY;
  if (Number.isNaN(time) || businessDateOf(time) !== businessDate)
    throw new Error(`"${businessDate}" is not a date of the form 2024-01-31.`);
  return time;
}

export const addDays = (date: string, days: number): string => businessDateOf(scheduleTimeFor(date) + days * DAY);

/** The dates of a range, in order. */
export function datesBetween(from: string, to: string): string[] {
  const first = scheduleTimeFor(from);
  const length = (scheduleTimeFor(to) - first) / DAY + 1;
  return Array.from({ length }, (_, i) => businessDateOf(first + i * DAY));
}

export const formatWall = (wall: number, mask: string): string => dateFormatter(dateMask(mask, { zone: 'UTC' }))(wall);

const monthStart = (time: number): number => time - (splitWall(time).day - 1) * DAY;
const weekStart = (time: number): number => time - ((dayOfWeek(Math.floor(time / DAY)) + 5) % 7) * DAY;

function monthEnd(time: number): number {
  const { year, month, day } = splitWall(time);
  return time + (daysInMonth(year, month) - day) * DAY;
}

const functions = new Map<string, (time: number, shift: number) => number>([
  ['this_day', (time) => time],
  ['last_day', (time) => time - DAY],
  ['add_months', (time, months) => addMonths(time, months, utc)],
  ['month_first_day', (time, months) => monthStart(addMonths(time, months, utc))],
  ['month_last_day', (time, months) => monthEnd(addMonths(time, months, utc))],
  ['week_first_day', (time, weeks) => weekStart(time) + 7 * weeks * DAY],
  ['week_last_day', (time, weeks) => weekStart(time) + (7 * weeks + 6) * DAY],
]);

/** The value of a product such as `-7*2` or `+3/24`. */
const productOf = (text: string): number =>
  text
    .split(/(?=[*/])/)
    .reduce(
      (value, part) => (part[0] === '/' ? value / Number(part.slice(1)) : value * Number(part.replace('*', ''))),
      1,
    );

function evaluate(placeholder: string, time: ScheduleTime): string {
  const call = /^(\w+)\(([^,]+?)(?:,\s*([+-]?\d+(?:\*\d+)*))?\s*\)$/.exec(placeholder);
  if (call) {
    const move = functions.get(call[1]);
    if (!move) throw new Error(`The date placeholder $[${placeholder}] uses a function that is not known.`);
    return formatWall(move(time, productOf(call[3] ?? '0')), call[2]);
  }
  // A number with a leading zero is part of the mask, as in yyyy-MM-01.
  const [, mask, days = '0'] = /^(.+?)([+-](?:0|[1-9]\d*)(?:[*/][1-9]\d*)*)?$/s.exec(placeholder) as string[];
  return formatWall(time + Math.round(productOf(days) * DAY), mask);
}

const KETTLE_BYTES = /^[\da-f]{1,2}(,[\da-f]{1,2})*$/i;

/** Replaces DolphinScheduler's date placeholders. Text that Kettle reads as hexadecimal bytes is left unchanged. */
export const expandDates = (text: string, time: ScheduleTime): string =>
  text.replace(/\$\[([^\]]+)]/g, (whole, inner: string) => (KETTLE_BYTES.test(inner) ? whole : evaluate(inner, time)));
