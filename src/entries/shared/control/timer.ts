import { choice, integer, type SettingsOf } from '../../../sdk/index.js';
import { dateOfEpochDay, dayOfWeek, daysInMonth } from '../../../values/calendar.js';
import { DAY, HOUR, MINUTE, SECOND, zoneNamed, type Zone } from '../../../values/zone.js';

/** The timer of a Start entry. */
export const timerSettings = {
  kind: choice('schedulerType', ['0', '1', '2', '3', '4'], {
    otherwise: '0',
    about: '0 is no timer, 1 an interval, 2 daily, 3 weekly and 4 monthly.',
  }),
  intervalSeconds: integer('intervalSeconds', { default: 0 }),
  intervalMinutes: integer('intervalMinutes', { default: 0 }),
  hour: integer('hour', { default: 0 }),
  minute: integer('minutes', { default: 0 }),
  weekDay: integer('weekDay', { default: 0, about: '0 is Sunday.' }),
  dayOfMonth: integer('dayOfMonth', { default: 0, about: 'A shorter month uses its last day.' }),
};

export type Timer = SettingsOf<typeof timerSettings>;

function isDue({ kind, weekDay, dayOfMonth }: Timer, epochDay: number): boolean {
  if (kind === '2') return true;
  if (kind === '3') return (dayOfWeek(epochDay) - 1 - weekDay) % 7 === 0;
  const { year, month, day } = dateOfEpochDay(epochDay);
  const last = daysInMonth(year, month);
  return day === (dayOfMonth > 0 ? Math.min(dayOfMonth, last) : last);
}

/** When a timer next fires after the instant `now`; `now` itself if there is no timer. */
export function nextStart(timer: Timer, now: number, zone?: Zone): number {
  if (timer.kind === '0') return now;
  if (timer.kind === '1') return now + timer.intervalSeconds * SECOND + timer.intervalMinutes * MINUTE;
  zone ??= zoneNamed();
  for (let epochDay = Math.floor(zone.toWall(now) / DAY); ; epochDay++) {
    const start = zone.toInstant(epochDay * DAY + timer.hour * HOUR + timer.minute * MINUTE);
    if (start > now && isDue(timer, epochDay)) return start;
  }
}
