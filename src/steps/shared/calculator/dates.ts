import * as calendar from '../../../values/calendar.js';
import { wallDifference, workingDays } from '../../../values/date-difference.js';
import { field } from '../../../values/field.js';
import { localeNamed } from '../../../values/locale.js';
import { parser } from '../../../values/parse.js';
import { platform } from '../../../values/platform.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../../values/time-units.js';
import type { Value } from '../../../values/value.js';
import { zoneNamed, type Zone } from '../../../values/zone.js';
import {
  binary,
  returning,
  unary,
  wholeNumber,
  type CalculatorFunction,
  type Operands,
  type Reader,
} from './formula.js';

type Part = (time: calendar.WallTime) => number;

const partOf = ({ a }: Operands, take: Part, zone = zoneNamed()): Reader<number> =>
  unary(a.readerAs('Date'), (date) => take(calendar.wallTime(date, zone)));

const datePart = (take: Part): CalculatorFunction => returning('Integer', (operands) => partOf(operands, take));

const dateShift = (move: (date: number, amount: number, zone: Zone) => number): CalculatorFunction =>
  returning('Date', ({ a, b }) => {
    const zone = zoneNamed();
    return binary(a.readerAs('Date'), wholeNumber(b), (date, amount) => move(date, amount, zone));
  });

const durationShift = (unit: number): CalculatorFunction => dateShift((date, amount) => date + amount * unit);

const dateDistance = (measure: (end: number, start: number, zone: Zone) => number): CalculatorFunction =>
  returning('Integer', ({ a, b }) => {
    const zone = zoneNamed();
    return binary(a.readerAs('Date'), b.readerAs('Date'), (end, start) => measure(end, start, zone));
  });

const difference = (unit: number): CalculatorFunction =>
  dateDistance((end, start, zone) => wallDifference(end, start, unit, zone));

/** Adds a time of day to a date. Field B holds the time as text, and field C may hold its mask. */
function withTime(operands: Operands): Reader<number> {
  const readDate = operands.a.readerAs('Date');
  const readTime = operands.b.readerAs('String');
  const readMask = operands.hasC ? operands.c.readerAs('String') : undefined;
  let last: { mask: string; parse: (text: string) => Value } | undefined;
  return (row) => {
    const date = readDate(row);
    const time = readTime(row);
    if (date === null || !time) return date;
    const mask = readMask?.(row) || 'HH:mm:ss';
    if (last?.mask !== mask)
      last = { mask, parse: parser(field(operands.b.field.name, 'Date', { mask, zone: 'UTC' })) };
    return date + (last.parse(time) as number);
  };
}

export const dateFunctions = {
  ADD_MONTHS: dateShift(calendar.addMonths),
  ADD_DAYS: dateShift(calendar.addDays),
  ADD_HOURS: durationShift(HOUR),
  ADD_MINUTES: durationShift(MINUTE),
  ADD_SECONDS: durationShift(SECOND),
  ADD_TIME_TO_DATE: returning('Date', withTime),
  REMOVE_TIME_FROM_DATE: returning('Date', ({ a }) => {
    const zone = zoneNamed();
    return unary(a.readerAs('Date'), (date) => calendar.startOfDay(date, zone));
  }),
  DATE_DIFF: difference(DAY),
  DATE_DIFF_HR: difference(HOUR),
  DATE_DIFF_MN: difference(MINUTE),
  DATE_DIFF_SEC: difference(SECOND),
  DATE_DIFF_MSEC: difference(1),
  DATE_WORKING_DIFF: dateDistance(workingDays),
  YEAR_OF_DATE: datePart(({ year }) => (year > 0 ? year : 1 - year)),
  YEAR_OF_DATE_ISO8601: datePart((time) => calendar.weekOfYear(time, calendar.isoWeeks).weekYear),
  QUARTER_OF_DATE: datePart(({ month }) => Math.ceil(month / 3)),
  MONTH_OF_DATE: datePart(({ month }) => month),
  WEEK_OF_YEAR: returning('Integer', (operands) => {
    const locale = localeNamed();
    return partOf(operands, (time) => calendar.weekOfYear(time, locale).week);
  }),
  WEEK_OF_YEAR_ISO8601: datePart((time) => calendar.weekOfYear(time, calendar.isoWeeks).week),
  DAY_OF_YEAR: datePart(calendar.dayOfYear),
  DAY_OF_MONTH: datePart(({ day }) => day),
  DAY_OF_WEEK: datePart(({ epochDay }) => calendar.dayOfWeek(epochDay)),
  HOUR_OF_DAY: returning('Integer', (operands) => {
    const ignoresFieldZone = /^true$/i.test(
      platform.property('KETTLE_COMPATIBILITY_CALCULATION_TIMEZONE_DECOMPOSITION'),
    );
    return partOf(operands, ({ hour }) => hour, zoneNamed(ignoresFieldZone ? '' : operands.a.field.zone));
  }),
  MINUTE_OF_HOUR: datePart(({ minute }) => minute),
  SECOND_OF_MINUTE: datePart(({ second }) => second),
} satisfies Record<string, CalculatorFunction>;
