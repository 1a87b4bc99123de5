import { wallDifference } from '../../../values/date-difference.js';
import { platform } from '../../../values/platform.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../../values/time-units.js';
import { utc } from '../../../values/zone.js';
import { Calendar, localInstant, type CalendarField } from '../../jdk/calendar.js';
import { JavaDate } from '../../jdk/dates.js';
import { DateFormat } from '../../jdk/formats.js';
import { TimeZone } from '../../jdk/locales.js';
import { typeNamed } from '../../jdk/types.js';
import { datePattern, localZone, SHORT, stylePattern } from '../../shared/masks.js';
import { timeOf, unwrap } from '../interop/java-object.js';
import { wrapperFor } from '../interop/wrap.js';
import { builtin, builtins, language, type ScriptValue } from './builtin.js';

const wrapDate = wrapperFor(typeNamed('Date'));
const dateOf = ({ time }: { time: number }): unknown => wrapDate(new JavaDate(time));
const calendarOf = (date: unknown): Calendar => new Calendar(timeOf(date));
const unitOf = (unit: ScriptValue): string => String(unit).toLowerCase();
const zoneOf = (id?: ScriptValue): string => (id === undefined ? '' : TimeZone.named(String(id)).zone.id);
const patternOf = (pattern?: ScriptValue): string =>
  pattern === undefined ? stylePattern(SHORT, SHORT) : String(pattern);
const isWorkingDay = (calendar: Calendar): boolean => calendar.get('DAY_OF_WEEK') % 6 !== 1;

const part = (read: (calendar: Calendar) => unknown, ifNull: unknown = NaN): ReturnType<typeof builtin> =>
  builtin({ takes: [1], ifNull }, (date: unknown) => read(calendarOf(date)));

function addWorkingDays(calendar: Calendar, count: number): Calendar {
  // Add whole weeks first, so that the loop is short.
  const weeks = Math.max(0, Math.floor((count - 1) / 5));
  calendar.add('DATE', 7 * weeks);
  for (let left = count - 5 * weeks; left > 0;) if (isWorkingDay(calendar.add('DATE', 1))) left--;
  return calendar;
}

const addedFields = new Map<string, CalendarField>(
  Object.entries({
    y: 'YEAR',
    m: 'MONTH',
    w: 'WEEK_OF_YEAR',
    d: 'DATE',
    hh: 'HOUR',
    mi: 'MINUTE',
    ss: 'SECOND',
  } as const),
);
const dayFields = new Map<string, CalendarField>(
  Object.entries({ m: 'DATE', w: 'DAY_OF_WEEK', wm: 'DAY_OF_WEEK_IN_MONTH' } as const),
);
const unitMillis = new Map(Object.entries({ w: 7 * DAY, hh: HOUR, mi: MINUTE, ss: SECOND }));

function dateAdd(date: unknown, unit: ScriptValue, amount: ScriptValue): unknown {
  const calendar = calendarOf(date);
  const field = addedFields.get(unitOf(unit));
  const count = Number(amount) | 0;
  if (unitOf(unit) === 'wd') return dateOf(addWorkingDays(calendar, count));
  return dateOf(field ? calendar.add(field, count) : calendar);
}

function dateDiff(from: unknown, to: unknown, unit: ScriptValue): number {
  const start = calendarOf(from);
  const end = calendarOf(to);
  const difference = (field: CalendarField): number => end.get(field) - start.get(field);
  if (unitOf(unit) === 'y') return difference('YEAR');
  if (unitOf(unit) === 'm') return 12 * difference('YEAR') + difference('MONTH');
  if (unitOf(unit) === 'wd') {
    let count = 0;
    for (const step = end.time < start.time ? 1 : -1; step * (start.time - end.time) > 0; end.add('DATE', step))
      if (isWorkingDay(end)) count++;
    return count;
  }
  const zone = platform.isOn('KETTLE_DATEDIFF_DST_AWARE') ? utc : localZone();
  return wallDifference(end.time, start.time, unitMillis.get(unitOf(unit)) ?? DAY, zone);
}

const truncatedFields: CalendarField[] = ['MILLISECOND', 'SECOND', 'MINUTE', 'HOUR_OF_DAY', 'DATE', 'MONTH'];

function truncDate(date: unknown, level: ScriptValue): unknown {
  if (!truncatedFields[Number(level)]) throw new RangeError(`truncDate has the levels 0 to 5, not ${level}.`);
  return dateOf(
    truncatedFields
      .slice(0, Number(level) + 1)
      .reduce((calendar, field) => calendar.set(field, field === 'DATE' ? 1 : 0), calendarOf(date)),
  );
}

function getFiscalDate(date: unknown, firstDay: ScriptValue): unknown {
  const year = calendarOf(date).get('YEAR');
  const start = new DateFormat('dd.MM.yyyy').parse(`${String(firstDay)}${year}`);
  return dateOf(new Calendar(localInstant(year + 1, 1, 1)).add('DATE', Math.trunc((timeOf(date) - start.time) / DAY)));
}

export const dateFunctions = builtins({
  year: part((calendar) => calendar.get('YEAR')),
  month: part((calendar) => calendar.get('MONTH')),
  quarter: part((calendar) => Math.floor(calendar.get('MONTH') / 3) + 1),
  week: part((calendar) => calendar.get('WEEK_OF_YEAR')),
  isWorkingDay: part(isWorkingDay, null),
  getNextWorkingDay: part((calendar) => dateOf(addWorkingDays(calendar, 1)), null),
  getDayNumber: builtin({ takes: [2], ifNull: NaN, checks: 1 }, (date: unknown, unit: ScriptValue) =>
    calendarOf(date).get(dayFields.get(unitOf(unit)) ?? 'DAY_OF_YEAR'),
  ),
  isDate: builtin({ takes: [1], ifNull: null }, (value: unknown) => unwrap(value) instanceof JavaDate),
  dateAdd: builtin({ takes: [3], ifNull: null }, dateAdd),
  dateDiff: builtin({ takes: [3], ifNull: NaN }, dateDiff),
  truncDate: builtin({ takes: [2], ifNull: null, checks: 1 }, truncDate),
  getFiscalDate: builtin({ takes: [2], ifNull: null }, getFiscalDate),
  date2str: builtin(
    { takes: [1, 4], ifNull: null },
    (date: unknown, pattern?: ScriptValue, locale?: ScriptValue, zone?: ScriptValue) =>
      datePattern(patternOf(pattern), language(locale), zoneOf(zone)).format(timeOf(date)),
  ),
  str2date: builtin(
    { takes: [1, 4], ifNull: null },
    (text: ScriptValue, pattern?: ScriptValue, locale?: ScriptValue, zone?: ScriptValue) =>
      wrapDate(new DateFormat(patternOf(pattern), language(locale), zoneOf(zone)).parse(String(text))),
  ),
});
