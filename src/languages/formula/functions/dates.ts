import { dayOfWeek, daysInMonth, epochDayOf, splitWall, type WallTime } from '../../../values/calendar.js';
import { parseDate } from '../../../values/date-parse.js';
import { platform } from '../../../values/platform.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../../values/time-units.js';
import { epochMillis } from '../../../values/timestamp.js';
import { datePattern } from '../../masks.js';
import {
  doubleOf,
  fail,
  integerOf,
  Moment,
  momentAt,
  textOf,
  wallOf,
  whole,
  type Operand,
  type Present,
} from '../values.js';
import { strict, type FormulaFunction, type Library } from './define.js';

const partsOf = (value: Present): WallTime => splitWall(wallOf(value));
const part = (name: keyof WallTime): FormulaFunction => strict(1, 1, (value) => whole(partsOf(value)[name]));
const dayAt = (epochDay: number): Moment => momentAt(epochDay * DAY);
const today = (): number => partsOf(new Moment(platform.now())).epochDay;
const timeOfDay = (millis: number): Moment => momentAt(wallOf(0) + (((millis % DAY) + DAY) % DAY));

function dateDifference(from: Present, to: Present, unit: Present): Operand {
  const start = partsOf(from);
  const end = partsOf(to);
  const [first, last] = start.epochDay <= end.epochDay ? [start, end] : [end, start];
  const incompleteMonth = last.day < first.day ? 1 : 0;
  const months = 12 * (last.year - first.year) + last.month - first.month - incompleteMonth;
  const daysAfter = (count: number): number =>
    last.epochDay -
    epochDayOf(first.year, first.month + count, Math.min(first.day, daysInMonth(first.year, first.month + count)));
  const differences = new Map([
    ['d', end.epochDay - start.epochDay],
    ['m', months],
    ['y', Math.floor(months / 12)],
    ['ym', months % 12],
    ['md', daysAfter(months)],
    ['yd', daysAfter(months - (months % 12))],
  ]);
  return whole(differences.get(textOf(unit).toLowerCase()) ?? fail(`DATEDIF has no unit "${textOf(unit)}".`));
}

function weekday(date: Present, kind: Present = 1): Operand {
  const { epochDay } = partsOf(date);
  const numbers = [dayOfWeek(epochDay), dayOfWeek(epochDay - 1), dayOfWeek(epochDay - 1) - 1];
  return whole(numbers[integerOf(kind) - 1] ?? fail(`WEEKDAY has no type ${textOf(kind)}.`));
}

/** If `weekend` is 2, the weekend is Friday and Saturday. */
function previousWeekday(weekend: Present = 1): Moment {
  const daysOff = integerOf(weekend) === 2 ? [6, 7] : [7, 1];
  let day = today() - 1;
  while (daysOff.includes(dayOfWeek(day))) day--;
  return dayAt(day);
}

function parsed(text: Present, pattern: Present, locale: Present = '', zone: Present = ''): Moment {
  const time = parseDate(textOf(text), datePattern(textOf(pattern), textOf(locale), textOf(zone)).mask);
  return new Moment(epochMillis(time ?? fail(`"${textOf(text)}" is not a date of the form ${textOf(pattern)}.`)));
}

export const dateFunctions: Library = {
  NOW: strict(0, 0, () => new Moment(platform.now())),
  TODAY: strict(0, 0, () => dayAt(today())),
  YESTERDAY: strict(0, 0, () => dayAt(today() - 1)),
  PREVWEEKDAY: strict(0, 1, previousWeekday),
  DATE: strict(3, 3, (year, month, day) =>
    dayAt(epochDayOf(integerOf(year), integerOf(month), 1) + integerOf(day) - 1),
  ),
  TIME: strict(3, 3, (hour, minute, second) =>
    timeOfDay(Math.round(doubleOf(hour) * HOUR + doubleOf(minute) * MINUTE + doubleOf(second) * SECOND)),
  ),
  DATEVALUE: strict(1, 1, (value) => dayAt(partsOf(value).epochDay)),
  DATETIMEVALUE: strict(1, 1, (value) => momentAt(wallOf(value))),
  TIMEVALUE: strict(1, 1, (value) => timeOfDay(wallOf(value))),
  PARSEDATE: strict(2, 4, parsed),
  YEAR: part('year'),
  MONTH: part('month'),
  DAY: part('day'),
  HOUR: part('hour'),
  MINUTE: part('minute'),
  SECOND: part('second'),
  WEEKDAY: strict(1, 2, weekday),
  MONTHEND: strict(1, 1, (value) => dayAt(epochDayOf(partsOf(value).year, partsOf(value).month + 1, 1) - 1)),
  DAYS: strict(2, 2, (a, b) => whole(Math.abs(partsOf(a).epochDay - partsOf(b).epochDay))),
  DATEDIF: strict(3, 3, dateDifference),
};
