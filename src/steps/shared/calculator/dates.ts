import * as calendar from '../../../values/calendar.js';
import { wallDifference, workingDays } from '../../../values/date-difference.js';
import { field } from '../../../values/field.js';
import { localeNamed } from '../../../values/locale.js';
import { parser } from '../../../values/parse.js';
import { platform } from '../../../values/platform.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../../values/time-units.js';
import type { Value } from '../../../values/value.js';
import { zoneNamed, type Zone } from '../../../values/zone.js';
import { binary, giving, unary, wholeNumber, type CalculatorFunction, type Operands, type Reader } from './formula.js';

type Part = (time: calendar.WallTime) => number;

const partOf = ({ a }: Operands, take: Part, zone = zoneNamed()): Reader<number> =>
  unary(a.readerAs('Date'), (date) => take(calendar.wallTime(date, zone)));

const part = (take: Part): CalculatorFunction => giving('Integer', (operands) => partOf(operands, take));

const moved = (move: (date: number, amount: number, zone: Zone) => number): CalculatorFunction =>
  giving('Date', ({ a, b }) => {
    const zone = zoneNamed();
    return binary(a.readerAs('Date'), wholeNumber(b), (date, amount) => move(date, amount, zone));
  });

const elapsed = (unit: number): CalculatorFunction => moved((date, amount) => date + amount * unit);

const between = (measure: (end: number, start: number, zone: Zone) => number): CalculatorFunction =>
  giving('Integer', ({ a, b }) => {
    const zone = zoneNamed();
    return binary(a.readerAs('Date'), b.readerAs('Date'), (end, start) => measure(end, start, zone));
  });

const difference = (unit: number): CalculatorFunction =>
  between((end, start, zone) => wallDifference(end, start, unit, zone));

/** Field B is a time of day, written by the mask in field C. */
function withTime(operands: Operands): Reader<number> {
  const [readDate, readTime] = [operands.a.readerAs('Date'), operands.b.readerAs('String')];
  const readMask = operands.hasC ? operands.c.readerAs('String') : undefined;
  let last: { mask: string; parse: (text: string) => Value } | undefined;
  return (row) => {
    const [date, time] = [readDate(row), readTime(row)];
    if (date === null || !time) return date;
    const mask = readMask?.(row) || 'HH:mm:ss';
    if (last?.mask !== mask)
      last = { mask, parse: parser(field(operands.b.field.name, 'Date', { mask, zone: 'UTC' })) };
    return date + (last.parse(time) as number);
  };
}

export const dateFunctions = {
  ADD_MONTHS: moved(calendar.addMonths),
  ADD_DAYS: moved(calendar.addDays),
  ADD_HOURS: elapsed(HOUR),
  ADD_MINUTES: elapsed(MINUTE),
  ADD_SECONDS: elapsed(SECOND),
  ADD_TIME_TO_DATE: giving('Date', withTime),
  REMOVE_TIME_FROM_DATE: giving('Date', ({ a }) => {
    const zone = zoneNamed();
    return unary(a.readerAs('Date'), (date) => calendar.startOfDay(date, zone));
  }),
  DATE_DIFF: difference(DAY),
  DATE_DIFF_HR: difference(HOUR),
  DATE_DIFF_MN: difference(MINUTE),
  DATE_DIFF_SEC: difference(SECOND),
  DATE_DIFF_MSEC: difference(1),
  DATE_WORKING_DIFF: between(workingDays),
  YEAR_OF_DATE: part(({ year }) => (year > 0 ? year : 1 - year)),
  YEAR_OF_DATE_ISO8601: part((time) => calendar.weekOfYear(time, calendar.isoWeeks).weekYear),
  QUARTER_OF_DATE: part(({ month }) => Math.ceil(month / 3)),
  MONTH_OF_DATE: part(({ month }) => month),
  WEEK_OF_YEAR: giving('Integer', (operands) => {
    const locale = localeNamed();
    return partOf(operands, (time) => calendar.weekOfYear(time, locale).week);
  }),
  WEEK_OF_YEAR_ISO8601: part((time) => calendar.weekOfYear(time, calendar.isoWeeks).week),
  DAY_OF_YEAR: part(calendar.dayOfYear),
  DAY_OF_MONTH: part(({ day }) => day),
  DAY_OF_WEEK: part(({ epochDay }) => calendar.dayOfWeek(epochDay)),
  HOUR_OF_DAY: giving('Integer', (operands) => {
    const ignoresFieldZone = /^true$/i.test(
      platform.property('KETTLE_COMPATIBILITY_CALCULATION_TIMEZONE_DECOMPOSITION'),
    );
    return partOf(operands, ({ hour }) => hour, zoneNamed(ignoresFieldZone ? '' : operands.a.field.zone));
  }),
  MINUTE_OF_HOUR: part(({ minute }) => minute),
  SECOND_OF_MINUTE: part(({ second }) => second),
} satisfies Record<string, CalculatorFunction>;
