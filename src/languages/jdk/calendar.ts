import {
  addDays,
  addMonths,
  dayOfWeek,
  dayOfYear,
  daysInMonth,
  epochDayOf,
  wallTime,
  weekOfMonth,
  weekOfYear,
  type WallTime,
  type WeekRules,
} from '../../values/calendar.js';
import { localeNamed } from '../../values/locale.js';
import { platform } from '../../values/platform.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../values/time-units.js';
import { localZone } from '../shared/masks.js';
import { compareValues, raise } from './objects.js';

export const fieldNames = [
  'ERA',
  'YEAR',
  'MONTH',
  'WEEK_OF_YEAR',
  'WEEK_OF_MONTH',
  'DATE',
  'DAY_OF_YEAR',
  'DAY_OF_WEEK',
  'DAY_OF_WEEK_IN_MONTH',
  'AM_PM',
  'HOUR',
  'HOUR_OF_DAY',
  'MINUTE',
  'SECOND',
  'MILLISECOND',
  'ZONE_OFFSET',
  'DST_OFFSET',
] as const;
export type CalendarField = (typeof fieldNames)[number];

export const daysPerUnit: Partial<Record<CalendarField, number>> = {
  WEEK_OF_YEAR: 7,
  WEEK_OF_MONTH: 7,
  DAY_OF_WEEK_IN_MONTH: 7,
  DATE: 1,
  DAY_OF_YEAR: 1,
  DAY_OF_WEEK: 1,
};
const millisPerUnit: Partial<Record<CalendarField, number>> = {
  AM_PM: 12 * HOUR,
  HOUR,
  HOUR_OF_DAY: HOUR,
  MINUTE,
  SECOND,
  MILLISECOND: 1,
};

/** Java's GregorianCalendar. */
export class Calendar {
  rules: WeekRules;
  isLenient = true;
  #time: number;
  /** Fields that have been set but not yet resolved. This lets code set the day to 31 before it sets the month. */
  #pending: { year: number; month: number; day: number; millis: number } | undefined;

  constructor(
    time = platform.now(),
    public zone = localZone(),
    locale = '',
  ) {
    this.#time = time;
    this.rules = localeNamed(locale);
  }

  get time(): number {
    if (!this.#pending) return this.#time;
    const { year, month, day, millis } = this.#pending;
    const isValid =
      month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month) && millis >= 0 && millis < DAY;
    if (!this.isLenient && !isValid) raise('IllegalArgumentException', 'The date is not valid.');
    return (this.time = this.zone.toInstant(epochDayOf(year, month, day) * DAY + millis));
  }

  set time(time: number) {
    this.#time = time;
    this.#pending = undefined;
  }

  get wall(): WallTime {
    return wallTime(this.time, this.zone);
  }

  get(field: CalendarField): number {
    return readers[field](this.wall, this);
  }

  set(field: CalendarField, value: number): this {
    const isCounted = field in daysPerUnit && field !== 'DATE';
    const current = isCounted ? this.get(field) : 0;
    const pending = (this.#pending ??= partsOf(this.wall));
    const unit = millisPerUnit[field];
    const placeInWeek = (day: number): number => (day - this.rules.firstDay + 7) % 7;
    if (field === 'YEAR') pending.year = value;
    else if (field === 'MONTH') pending.month = value + 1;
    else if (field === 'DATE') pending.day = value;
    else if (field === 'DAY_OF_WEEK') pending.day += placeInWeek(value) - placeInWeek(current);
    else if (isCounted) pending.day += (value - current) * (daysPerUnit[field] as number);
    else if (unit)
      pending.millis += (value - (Math.floor(pending.millis / unit) % (upperBounds[field] as number))) * unit;
    else raise('IllegalArgumentException', `${field} cannot be set.`);
    return this;
  }

  add(field: CalendarField, amount: number): this {
    const { time, zone } = this;
    const days = daysPerUnit[field];
    if (field === 'YEAR' || field === 'MONTH')
      this.time = addMonths(time, field === 'YEAR' ? 12 * amount : amount, zone);
    else if (days) this.time = addDays(time, days * amount, zone);
    else this.time = time + amount * (millisPerUnit[field] ?? raise('IllegalArgumentException', field));
    return this;
  }

  maximum(field: CalendarField): number {
    const { year, month } = this.wall;
    const lastOf = (lastMonth: number, back = 0): Calendar =>
      this.clone()
        .set('MONTH', lastMonth - 1)
        .set('DATE', daysInMonth(year, lastMonth) - back);
    if (field === 'WEEK_OF_YEAR') return Math.max(lastOf(12).get(field), lastOf(12, 7).get(field));
    if (field === 'DAY_OF_YEAR') return lastOf(12).get(field);
    const count = upperBounds[field];
    return count ? count - 1 : lastOf(month).get(field);
  }

  clone(): Calendar {
    return Object.assign(new Calendar(this.time, this.zone), { rules: this.rules, isLenient: this.isLenient });
  }

  equals(other: unknown): boolean {
    return other instanceof Calendar && other.time === this.time && other.zone === this.zone;
  }

  compareTo(other: Calendar): number {
    return compareValues(this.time, other.time);
  }
}

/** The exclusive upper bound of each field that has a fixed range. */
const upperBounds: Partial<Record<CalendarField, number>> = {
  MONTH: 12,
  DAY_OF_WEEK: 8,
  AM_PM: 2,
  HOUR: 12,
  HOUR_OF_DAY: 24,
  MINUTE: 60,
  SECOND: 60,
  MILLISECOND: 1000,
};

const partsOf = ({
  year,
  month,
  day,
  hour,
  minute,
  second,
  millisecond,
}: WallTime): { year: number; month: number; day: number; millis: number } => ({
  year,
  month,
  day,
  millis: hour * HOUR + minute * MINUTE + second * SECOND + millisecond,
});

const readers: Record<CalendarField, (wall: WallTime, calendar: Calendar) => number> = {
  ERA: ({ year }) => (year > 0 ? 1 : 0),
  YEAR: ({ year }) => (year > 0 ? year : 1 - year),
  MONTH: ({ month }) => month - 1,
  WEEK_OF_YEAR: (wall, { rules }) => weekOfYear(wall, rules).week,
  WEEK_OF_MONTH: (wall, { rules }) => weekOfMonth(wall, rules),
  DATE: ({ day }) => day,
  DAY_OF_YEAR: dayOfYear,
  DAY_OF_WEEK: ({ epochDay }) => dayOfWeek(epochDay),
  DAY_OF_WEEK_IN_MONTH: ({ day }) => Math.ceil(day / 7),
  AM_PM: ({ hour }) => (hour >= 12 ? 1 : 0),
  HOUR: ({ hour }) => hour % 12,
  HOUR_OF_DAY: ({ hour }) => hour,
  MINUTE: ({ minute }) => minute,
  SECOND: ({ second }) => second,
  MILLISECOND: ({ millisecond }) => millisecond,
  ZONE_OFFSET: (_, { zone, time }) => zone.standardOffsetAt(time),
  DST_OFFSET: (_, { zone, time }) => zone.offsetAt(time) - zone.standardOffsetAt(time),
};

/** Returns the instant of a local date and time. `month` counts from 1, and any part may overflow. */
export const localInstant = (year: number, month: number, day: number, hour = 0, minute = 0, second = 0): number =>
  localZone().toInstant(epochDayOf(year, month, day) * DAY + hour * HOUR + minute * MINUTE + second * SECOND);
