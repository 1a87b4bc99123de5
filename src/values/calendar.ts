import { withoutWholeCycles, INFINITE_TIME, FAR_TIME, GREGORIAN_CYCLE, JULIAN_CYCLE } from './far-times.js';
import type { Locale } from './locale.js';
import { DAY, HOUR, MINUTE, SECOND, type Zone } from './zone.js';

/** Java's GregorianCalendar: Julian before 15 October 1582. Days count from 1970-01-01, and year 0 is 1 BC. */
export interface CalendarDate {
  year: number;
  /** 1 to 12. */
  month: number;
  day: number;
}

export interface WallTime extends CalendarDate {
  hour: number;
  minute: number;
  second: number;
  millisecond: number;
  epochDay: number;
}

export type WeekRules = Pick<Locale, 'firstDay' | 'minimalDays'>;
export const isoWeeks: WeekRules = { firstDay: 2, minimalDays: 4 };

/** An enum, so that the bundler writes them in as literals. */
const enum Count {
  FirstGregorian = -141_427,
  /** Years are counted from 1 March here, which puts the leap day last. These are the days from then to the epoch. */
  GregorianEpoch = 719_468,
  JulianEpoch = 719_470,
  /** Years that are added to keep a count positive, so that integer division rounds down. */
  BiasYears = 400_000,
}

/** The epoch day of a date. A month or day out of range rolls over. */
export function epochDayOf(year: number, month: number, day: number): number {
  const yearsOver = month > 0 && month < 15 ? (month < 3 ? -1 : 0) : Math.floor((month - 3) / 12);
  const marchYear = year + yearsOver;
  const dayOfYear = (((153 * (month - 3 - 12 * yearsOver) + 2) / 5) | 0) + day - 1;
  const julianDays = 365 * marchYear + (marchYear >> 2) + dayOfYear;
  const centuries = (((marchYear + Count.BiasYears) / 100) | 0) - Count.BiasYears / 100;
  const gregorian = julianDays - centuries + (centuries >> 2) - Count.GregorianEpoch;
  return gregorian >= +Count.FirstGregorian ? gregorian : julianDays - Count.JulianEpoch;
}

/** A day's date in one small integer, which hot paths take apart without making an object. */
export function packedDate(epochDay: number): number {
  const slot = 2 * (epochDay & 0xfff);
  if (recentDates[slot] !== epochDay || recentDates[slot + 1] === 0) {
    recentDates[slot] = epochDay;
    recentDates[slot + 1] = computePackedDate(epochDay);
  }
  return recentDates[slot + 1];
}

/** Pairs of a day and its packed date. */
const recentDates = new Int32Array(2 * 0x1000);

function computePackedDate(epochDay: number): number {
  let days = epochDay + Count.JulianEpoch;
  if (epochDay >= +Count.FirstGregorian) {
    // Put back the leap days that the Gregorian calendar skipped.
    const centuries = ((4 * (epochDay + Count.GregorianEpoch) + 3) / 146_097) | 0;
    days = epochDay + Count.GregorianEpoch + centuries - (centuries >> 2);
  }
  const marchYear = (((4 * days + 3 + 1461 * Count.BiasYears) / 1461) | 0) - Count.BiasYears;
  const dayOfYear = days - 365 * marchYear - (marchYear >> 2);
  const marchMonth = ((5 * dayOfYear + 2) / 153) | 0;
  const day = dayOfYear - (((153 * marchMonth + 2) / 5) | 0) + 1;
  return marchMonth < 10
    ? (marchYear << 9) | ((marchMonth + 3) << 5) | day
    : ((marchYear + 1) << 9) | ((marchMonth - 9) << 5) | day;
}

export const packedYear = (date: number): number => date >> 9;
export const packedMonth = (date: number): number => (date >> 5) & 15;
export const packedDay = (date: number): number => date & 31;

export function dateOfEpochDay(epochDay: number): CalendarDate {
  if (Math.abs(epochDay) > FAR_TIME / DAY) return splitWall(epochDay * DAY);
  const date = packedDate(epochDay);
  return { year: packedYear(date), month: packedMonth(date), day: packedDay(date) };
}

function farWallTime(time: number, zone?: Zone): WallTime {
  const { near, years, days } = withoutWholeCycles(time, time > 0 ? GREGORIAN_CYCLE : JULIAN_CYCLE);
  // Java has no daylight saving in its last year.
  const offset = time > INFINITE_TIME ? zone?.standardOffsetAt(near) : zone?.offsetAt(near);
  const parts = splitWall(near + (offset ?? 0));
  return { ...parts, year: parts.year + years, epochDay: parts.epochDay + days };
}

export function splitWall(wall: number): WallTime {
  if (Math.abs(wall) > FAR_TIME) return farWallTime(wall);
  const epochDay = Math.floor(wall / DAY) | 0;
  const time = (wall - epochDay * DAY) | 0;
  const date = packedDate(epochDay);
  return {
    year: packedYear(date),
    month: packedMonth(date),
    day: packedDay(date),
    hour: (time / HOUR) | 0,
    minute: ((time / MINUTE) | 0) % 60,
    second: ((time / SECOND) | 0) % 60,
    millisecond: time % SECOND,
    epochDay,
  };
}

/** What a zone's clocks and calendars show at an instant. */
export const wallTime = (instant: number, zone: Zone): WallTime =>
  Math.abs(instant) > FAR_TIME ? farWallTime(instant, zone) : splitWall(zone.toWall(instant));

export const daysInMonth = (year: number, month: number): number =>
  dateOfEpochDay(epochDayOf(year, month + 1, 1) - 1).day;

/** 1 is Sunday. */
export const dayOfWeek = (epochDay: number): number => ((((epochDay + 4) % 7) + 7) % 7) + 1;

export const dayOfYear = ({ year, epochDay }: WallTime): number => epochDay - epochDayOf(year, 1, 1) + 1;

/** The day on which week 1 starts, for the year or month that starts on `firstDay`. */
export function firstWeekStart(firstDay: number, rules: WeekRules): number {
  const daysIntoWeek = (dayOfWeek(firstDay) - rules.firstDay + 7) % 7;
  return firstDay - daysIntoWeek + (7 - daysIntoWeek < rules.minimalDays ? 7 : 0);
}

export function weekOfYear({ year, epochDay }: WallTime, rules: WeekRules): { weekYear: number; week: number } {
  const start = (weekYear: number): number => firstWeekStart(epochDayOf(weekYear, 1, 1), rules);
  let weekYear = year;
  if (epochDay >= start(year + 1)) weekYear++;
  else if (epochDay < start(year)) weekYear--;
  return { weekYear, week: Math.floor((epochDay - start(weekYear)) / 7) + 1 };
}

export const weekOfMonth = ({ day, epochDay }: WallTime, rules: WeekRules): number =>
  Math.floor((epochDay - firstWeekStart(epochDay - day + 1, rules)) / 7) + 1;

export const startOfDay = (instant: number, zone: Zone): number =>
  zone.toInstant(Math.floor(zone.toWall(instant) / DAY) * DAY);

/** Java's Calendar.add of days: the wall clock stays, unless keeping it would change the date. */
export function addDays(instant: number, days: number, zone: Zone): number {
  const offset = zone.offsetAt(instant);
  const moved = instant + days * DAY;
  const adjusted = moved + offset - zone.offsetAt(moved);
  if (adjusted === moved) return moved;
  return Math.floor(zone.toWall(adjusted) / DAY) === Math.floor((moved + offset) / DAY) ? adjusted : moved;
}

/** Java's Calendar.add of months: a day past the month's end becomes its last. */
export function addMonths(instant: number, months: number, zone: Zone): number {
  const wall = zone.toWall(instant);
  const { year, month, day, epochDay } = splitWall(wall);
  const target = epochDayOf(year, month + months, Math.min(day, daysInMonth(year, month + months)));
  return zone.toInstant(wall + (target - epochDay) * DAY);
}
