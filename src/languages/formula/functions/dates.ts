import { dayOfWeek, daysInMonth, epochDayOf, splitWall, type WallTime } from '../../../values/calendar.js';
import { parseDate } from '../../../values/date-parse.js';
import { platform } from '../../../values/platform.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../../values/time-units.js';
import { epochMillis } from '../../../values/timestamp.js';
import { datePattern } from '../../shared/masks.js';
import {
  dateAtWallTime,
  decimalOfInteger,
  fail,
  FormulaDate,
  integerOf,
  textOf,
  wallOf,
  type Operand,
  type PresentOperand,
} from '../values.js';
import { strict, type FormulaFunction, type Library } from './define.js';

const partsOf = (value: PresentOperand): WallTime => splitWall(wallOf(value));
const datePart = (name: keyof WallTime): FormulaFunction =>
  strict(1, 1, (value) => decimalOfInteger(partsOf(value)[name]));
const dayAt = (epochDay: number): FormulaDate => dateAtWallTime(epochDay * DAY, 'date');
const today = (): number => partsOf(new FormulaDate(platform.now())).epochDay;
const timeOfDay = (millis: number): FormulaDate => dateAtWallTime(wallOf(0) + (((millis % DAY) + DAY) % DAY), 'time');

function dateDifference(from: PresentOperand, to: PresentOperand, unit: PresentOperand): Operand {
  const start = partsOf(from);
  const end = partsOf(to);
  const [first, last] = start.epochDay <= end.epochDay ? [start, end] : [end, start];
  const incompleteMonth = last.day < first.day ? 1 : 0;
  const months = 12 * (last.year - first.year) + last.month - first.month - incompleteMonth;
  const daysAfter = (count: number): number =>
    last.epochDay -
    epochDayOf(first.year, first.month + count, Math.min(first.day, daysInMonth(first.year, first.month + count)));

  const differences = new Map([
    ['d', last.epochDay - first.epochDay],
    ['m', months],
    ['y', Math.floor(months / 12)],
    ['ym', months % 12],
    ['md', daysAfter(months)],
    ['yd', daysAfter(months - (months % 12))],
  ]);

  const size = differences.get(textOf(unit).toLowerCase()) ?? fail(`DATEDIF has no unit "${textOf(unit)}".`);
  return decimalOfInteger(first === start ? size : -size);
}

/** As in Kettle, the count is negative only within one year. */
const daysBetween = (from: WallTime, to: WallTime): number =>
  from.year > to.year ? from.epochDay - to.epochDay : to.epochDay - from.epochDay;

function weekday(date: PresentOperand, kind: PresentOperand = 1): Operand {
  const { epochDay } = partsOf(date);
  const numbers = [dayOfWeek(epochDay), dayOfWeek(epochDay - 1), dayOfWeek(epochDay - 1) - 1];
  return decimalOfInteger(numbers[integerOf(kind) - 1] ?? fail(`WEEKDAY has no type ${textOf(kind)}.`));
}

/** If `weekend` is 2, the weekend is Friday and Saturday. */
function previousWeekday(weekend: PresentOperand = 1): FormulaDate {
  const daysOff = integerOf(weekend) === 2 ? [6, 7] : [7, 1];
  let day = today() - 1;
  while (daysOff.includes(dayOfWeek(day))) day--;
  return dayAt(day);
}

function parseWithPattern(
  text: PresentOperand,
  pattern: PresentOperand,
  locale: PresentOperand = '',
  zone: PresentOperand = '',
): FormulaDate {
  const time = parseDate(textOf(text), datePattern(textOf(pattern), textOf(locale), textOf(zone)).mask);
  return new FormulaDate(epochMillis(time ?? fail(`"${textOf(text)}" is not a date of the form ${textOf(pattern)}.`)));
}

export const dateFunctions: Library = {
  NOW: strict(0, 0, () => new FormulaDate(Math.floor(platform.now() / SECOND) * SECOND, 'date and time')),
  TODAY: strict(0, 0, () => dayAt(today())),
  YESTERDAY: strict(0, 0, () => dayAt(today() - 1)),
  PREVWEEKDAY: strict(0, 1, previousWeekday),
  DATE: strict(3, 3, (year, month, day) =>
    dayAt(epochDayOf(integerOf(year), integerOf(month), 1) + integerOf(day) - 1),
  ),
  TIME: strict(3, 3, (hour, minute, second) =>
    dateAtWallTime(
      today() * DAY + integerOf(hour) * HOUR + integerOf(minute) * MINUTE + integerOf(second) * SECOND,
      'time',
    ),
  ),
  DATEVALUE: strict(1, 1, (value) => dayAt(partsOf(value).epochDay)),
  DATETIMEVALUE: strict(1, 1, (value) => dateAtWallTime(wallOf(value), 'date and time')),
  TIMEVALUE: strict(1, 1, (value) => timeOfDay(wallOf(value))),
  PARSEDATE: strict(2, 4, parseWithPattern),
  YEAR: datePart('year'),
  MONTH: datePart('month'),
  DAY: datePart('day'),
  HOUR: datePart('hour'),
  MINUTE: datePart('minute'),
  SECOND: datePart('second'),
  WEEKDAY: strict(1, 2, weekday),
  MONTHEND: strict(1, 1, (value) => dayAt(epochDayOf(partsOf(value).year, partsOf(value).month + 1, 1) - 1)),
  DAYS: strict(2, 2, (from, to) => decimalOfInteger(daysBetween(partsOf(from), partsOf(to)))),
  DATEDIF: strict(3, 3, dateDifference),
};
