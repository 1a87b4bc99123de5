import { DAY, MINUTE } from './time-units.js';

/** Past this many milliseconds from 1970, neither JavaScript's Date nor the calendar's small integers reach. */
export const FAR = 8e15;

/** Only what stands for an infinite time is further off than this. */
export const ENDLESS = 2 ** 62;

/** After these, a calendar's dates and weekdays repeat. */
export const GREGORIAN_CYCLE = { years: 400, days: 146_097 };
export const JULIAN_CYCLE = { years: 28, days: 10_227 };

/** Takes whole cycles off a far time, such as PostgreSQL's `infinity`, until it is a few thousand years from now. */
export function broughtNear(time: number, cycle: typeof JULIAN_CYCLE): { near: number; years: number; days: number } {
  // A double that large is up to a second off the time that it stands for.
  const exact = Math.abs(time) > ENDLESS ? BigInt(Math.round(time / MINUTE)) * BigInt(MINUTE) : BigInt(time);
  const cycles = Math.trunc(time / DAY / cycle.days) - Math.sign(time) * Math.ceil(3000 / cycle.years);
  const days = cycles * cycle.days;
  return { near: Number(exact - BigInt(days) * BigInt(DAY)), years: cycles * cycle.years, days };
}
