import { DAY, MINUTE } from './time-units.js';

/** JavaScript's Date and the calendar's 32-bit arithmetic work only up to about this many milliseconds from 1970. */
export const FAR_TIME = 8e15;

/** A time further from 1970 than this stands for infinity. */
export const INFINITE_TIME = 2 ** 62;

/** After one cycle, a calendar's dates and weekdays repeat. */
export const GREGORIAN_CYCLE = { years: 400, days: 146_097 };
export const JULIAN_CYCLE = { years: 28, days: 10_227 };

/** Takes whole cycles off a far time, such as PostgreSQL's `infinity`, until it is a few thousand years from now. */
export function withoutWholeCycles(
  time: number,
  cycle: typeof JULIAN_CYCLE,
): { near: number; years: number; days: number } {
  // A double that large is up to a second off the time that it stands for.
  const exact = Math.abs(time) > INFINITE_TIME ? BigInt(Math.round(time / MINUTE)) * BigInt(MINUTE) : BigInt(time);
  const cycles = Math.trunc(time / DAY / cycle.days) - Math.sign(time) * Math.ceil(3000 / cycle.years);
  const days = cycles * cycle.days;
  return { near: Number(exact - BigInt(days) * BigInt(DAY)), years: cycles * cycle.years, days };
}
