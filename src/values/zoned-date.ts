// JavaScript's `Date` shows local time only in the zone of the process. This gives it the same behaviour in another zone.
import { platform } from './platform.js';
import { DAY, MINUTE } from './time-units.js';
import { zoneNamed, type Zone } from './zone.js';

const MAX_TIME = 8.64e15;
const PARTS = ['FullYear', 'Month', 'Date', 'Hours', 'Minutes', 'Seconds', 'Milliseconds'] as const;

const offsetAt = (zone: Zone, instant: number): number =>
  Number.isNaN(instant) ? NaN : zone.historicOffsetAt(Math.max(-MAX_TIME, Math.min(instant, MAX_TIME)));

/** The instant of a wall time by JavaScript's rule, which unlike Java's takes the earlier one where a time is repeated. */
export function instantInJavaScript(zone: Zone, wall: number): number {
  const before = offsetAt(zone, wall - DAY);
  const after = offsetAt(zone, wall + DAY);
  const isAfterChange = offsetAt(zone, wall - before) !== before && offsetAt(zone, wall - after) === after;
  return wall - (isAfterChange ? after : before);
}

type DateMethod = (this: Date, ...values: number[]) => number | string;

/** Replacements for the methods of `Date` that use local time, apart from those that print the zone's name. */
export function localTimeMethods(zone: Zone): Record<string, DateMethod> {
  const timeOf = (date: Date): number => Date.prototype.getTime.call(date);
  /** A date whose UTC fields are the local fields of `date`. */
  const wallOf = (date: Date): Date => new Date(timeOf(date) + offsetAt(zone, timeOf(date)));
  const setWall = (date: Date, wall: number): number =>
    Date.prototype.setTime.call(date, instantInJavaScript(zone, wall));

  const methods: Record<string, DateMethod> = {
    getDay() {
      return wallOf(this).getUTCDay();
    },
    getYear() {
      return wallOf(this).getUTCFullYear() - 1900;
    },
    setYear(given) {
      const year = Math.trunc(given);
      return setWall(this, wallOf(this).setUTCFullYear(year >= 0 && year <= 99 ? 1900 + year : year));
    },
    getTimezoneOffset() {
      return 0 - Math.trunc(offsetAt(zone, timeOf(this)) / MINUTE);
    },
    toDateString() {
      const match = /^(\w+), (\d+) (\w+) (\S+)/.exec(wallOf(this).toUTCString());
      return match ? `${match[1]} ${match[3]} ${match[2]} ${match[4]}` : 'Invalid Date';
    },
  };
  for (const part of PARTS) {
    const getter = `getUTC${part}` as const;
    const setter = `setUTC${part}` as const;
    methods[`get${part}`] = function () {
      return wallOf(this)[getter]();
    };
    methods[`set${part}`] = function (...values) {
      return setWall(this, wallOf(this)[setter](...(values as [number])));
    };
  }
  return methods;
}

const methodsByZone = new WeakMap<Zone, object>();

/** A date whose local time is the run's, for a library that reads it, as one that writes a zip file does. */
export function dateInRunZone(time: number): Date {
  if (!platform.settings.hasOwnZone) return new Date(time);
  const zone = zoneNamed();
  if (!methodsByZone.has(zone)) methodsByZone.set(zone, localTimeMethods(zone));
  return Object.assign(new Date(time), methodsByZone.get(zone));
}
