import { dayOfWeek, epochDayOf, wallTime, type WallTime } from '../../../values/calendar.js';
import { localeNamed } from '../../../values/locale.js';
import { platform } from '../../../values/platform.js';
import { DAY } from '../../../values/time-units.js';
import { zoneNamed } from '../../../values/zone.js';

/** Gives the first day of the period that is `shift` periods after today's. */
type Period = (today: WallTime, shift: number) => number;

const months =
  (length: number): Period =>
  ({ year, month }, shift) =>
    epochDayOf(year, month - ((month - 1) % length) + shift * length, 1);

const weekFrom =
  (firstDay: () => number): Period =>
  ({ epochDay }, shift) =>
    epochDay - ((dayOfWeek(epochDay) - firstDay() + 7) % 7) + 7 * shift;

const localWeek = weekFrom(() => localeNamed().firstDay);
const usWeek = weekFrom(() => 1);

/** Gives the start of a period, plus some milliseconds. The result is reused while the clock shows the same time. */
function startOf(period: Period, shift: number, millis = 0): () => number {
  let knownAt = NaN;
  let start = 0;
  return () => {
    const now = platform.now();
    if (now !== knownAt) {
      const zone = zoneNamed();
      start = zone.toInstant(period(wallTime(now, zone), shift) * DAY);
      knownAt = now;
    }
    return start + millis;
  };
}

type Bound = [code: string, reader: () => () => number];

/** The first and last instants of the previous, current and next period. `names` lists them in that order. */
const bounds = (period: Period, names: string[], suffix = ''): Bound[] =>
  names.flatMap((name, i): Bound[] => [
    [`${name} start${suffix}`, () => startOf(period, i - 1)],
    [`${name} end${suffix}`, () => startOf(period, i, -1)],
  ]);

const around = (unit: string, previous = 'last'): string[] =>
  [previous, 'this', 'next'].map((when) => `${when} ${unit}`);

const saturday: Period = (today, shift) => usWeek(today, shift) - 1;

/** By Kettle's codes, such as `last month end`. The "open end" of a week is the end of its Friday. */
export const periodBounds: Bound[] = [
  ...bounds(({ epochDay }, shift) => epochDay + shift, ['yesterday', 'today', 'tomorrow']),
  ...bounds(localWeek, around('week')),
  ...bounds(usWeek, around('week'), ' us'),
  ...around('week').map((name, i): Bound => [`${name} open end`, () => startOf(saturday, i, -1)]),
  ...bounds(months(1), around('month')),
  ...bounds(months(3), around('quarter', 'prev')),
  ...bounds(months(12), around('year', 'prev')),
];
