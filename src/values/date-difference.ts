import { dayOfWeek } from './calendar.js';
import { DAY } from './time-units.js';
import type { Zone } from './zone.js';

/** The difference in wall time from `start` to `end`, in whole units of `unit` milliseconds. */
export const wallDifference = (end: number, start: number, unit: number, zone: Zone): number =>
  Math.trunc((zone.toWall(end) - zone.toWall(start)) / unit) + 0;

/** The days from Monday to Friday between two instants, both ends counted; negative if `end` comes first. */
export function workingDays(end: number, start: number, zone: Zone): number {
  if (start > end) return 0 - workingDays(start, end, zone);
  const firstDay = Math.floor(zone.toWall(start) / DAY);
  const days = wallDifference(end, start, DAY, zone) + 1;
  let count = 5 * Math.floor(days / 7);
  for (let i = 0; i < days % 7; i++) if (dayOfWeek(firstDay + i) % 7 > 1) count++;
  return count;
}
