import { choice, integer, usedIf, type SettingsOf } from '../../../sdk/index.js';
import { dateOfEpochDay, dayOfWeek, daysInMonth } from '../../../values/calendar.js';
import { DAY, HOUR, MINUTE, SECOND, zoneNamed, type Zone } from '../../../values/zone.js';

const NONE = '0';
const INTERVAL = '1';
const DAILY = '2';
const WEEKLY = '3';
const MONTHLY = '4';

/** The timer of a Start entry. */
export const timerSettings = {
  kind: choice('schedulerType', [NONE, INTERVAL, DAILY, WEEKLY, MONTHLY], {
    label: 'Type',
    otherwise: NONE,
    about: '0 is no timer, 1 is an interval, 2 is daily, 3 is weekly and 4 is monthly.',
    choiceLabels: { 0: 'No timer', 1: 'Interval', 2: 'Daily', 3: 'Weekly', 4: 'Monthly' },
  }),
  intervalSeconds: usedIf(
    ({ kind }: { kind: string }) => kind === INTERVAL,
    integer('intervalSeconds', { label: 'Interval in seconds', default: 0 }),
  ),
  intervalMinutes: usedIf(
    ({ kind }: { kind: string }) => kind === INTERVAL,
    integer('intervalMinutes', { label: 'Interval in minutes', default: 0 }),
  ),
  hour: usedIf(
    ({ kind }: { kind: string }) => kind === DAILY || kind === WEEKLY || kind === MONTHLY,
    integer('hour', { label: 'Time of day (hour)', default: 0 }),
  ),
  minute: usedIf(
    ({ kind }: { kind: string }) => kind === DAILY || kind === WEEKLY || kind === MONTHLY,
    integer('minutes', { label: 'Time of day (minute)', default: 0 }),
  ),
  weekDay: usedIf(
    ({ kind }: { kind: string }) => kind === WEEKLY,
    integer('weekDay', {
      label: 'Day of week',
      default: 0,
      about: '0 is Sunday.',
      suggestions: ['0', '1', '2', '3', '4', '5', '6'],
      choiceLabels: {
        0: 'Sunday',
        1: 'Monday',
        2: 'Tuesday',
        3: 'Wednesday',
        4: 'Thursday',
        5: 'Friday',
        6: 'Saturday',
      },
    }),
  ),
  dayOfMonth: usedIf(
    ({ kind }: { kind: string }) => kind === MONTHLY,
    integer('dayOfMonth', {
      label: 'Day of month',
      default: 0,
      about: 'In a month that has fewer days, the timer fires on the last one.',
    }),
  ),
};

export type Timer = SettingsOf<typeof timerSettings>;

function isDue({ kind, weekDay, dayOfMonth }: Timer, epochDay: number): boolean {
  if (kind === DAILY) return true;
  if (kind === WEEKLY) return (dayOfWeek(epochDay) - 1 - weekDay) % 7 === 0;
  const { year, month, day } = dateOfEpochDay(epochDay);
  const last = daysInMonth(year, month);
  return day === (dayOfMonth > 0 ? Math.min(dayOfMonth, last) : last);
}

/** When a timer next fires after the instant `now`. Without a timer, that is `now` itself. */
export function nextStart(timer: Timer, now: number, zone?: Zone): number {
  if (timer.kind === NONE) return now;
  if (timer.kind === INTERVAL) return now + timer.intervalSeconds * SECOND + timer.intervalMinutes * MINUTE;
  zone ??= zoneNamed();
  for (let epochDay = Math.floor(zone.toWall(now) / DAY); ; epochDay++) {
    const start = zone.toInstant(epochDay * DAY + timer.hour * HOUR + timer.minute * MINUTE);
    if (start > now && isDue(timer, epochDay)) return start;
  }
}
