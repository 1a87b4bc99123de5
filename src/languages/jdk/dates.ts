import {
  addDays,
  addMonths,
  dayOfWeek,
  dayOfYear,
  daysInMonth,
  epochDayOf,
  weekOfMonth,
  weekOfYear,
  wallTime,
  type WallTime,
  type WeekRules,
} from '../../values/calendar.js';
import { defaultLocaleCode, localeNamed } from '../../values/locale.js';
import { platform } from '../../values/platform.js';
import { extraNanos, epochMillis, timestampOf } from '../../values/timestamp.js';
import type { Timestamp } from '../../values/value.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../values/time-units.js';
import { zoneNamed, type Zone } from '../../values/zone.js';
import { datePattern, localZone } from '../masks.js';
import { hashAs, order, raise } from './objects.js';
import { constants, defineClass } from './types.js';

export class JavaDate {
  constructor(public time: number) {}

  equals(other: unknown): boolean {
    return other instanceof JavaDate && other.time === this.time;
  }

  hashCode(): number {
    return hashAs(this.time, 'Integer');
  }

  compareTo(other: JavaDate): number {
    return order(this.time, other.time);
  }

  toString(): string {
    return datePattern('EEE MMM dd HH:mm:ss zzz yyyy', 'en_US').format(this.time);
  }
}

export class JavaTimestamp extends JavaDate {
  extraNanos: number;

  constructor(value: Timestamp) {
    super(epochMillis(value));
    this.extraNanos = extraNanos(value);
  }

  get value(): Timestamp {
    return timestampOf(this.time, this.extraNanos);
  }

  get nanos(): number {
    return (((this.time % SECOND) + SECOND) % SECOND) * 1e6 + this.extraNanos;
  }

  override toString(): string {
    const fraction = String(this.nanos)
      .padStart(9, '0')
      .replace(/(?<=.)0+$/, '');
    return `${datePattern('yyyy-MM-dd HH:mm:ss').format(this.time)}.${fraction}`;
  }
}

class SqlDate extends JavaDate {
  override toString(): string {
    return datePattern('yyyy-MM-dd').format(this.time);
  }
}

export class Locale {
  constructor(readonly code: string = defaultLocaleCode()) {}

  toString(): string {
    return this.code;
  }
}

export class TimeZone {
  constructor(readonly zone: Zone = localZone()) {}

  /** As in Java, an unknown id means GMT. */
  static named(id: string): TimeZone {
    try {
      return new TimeZone(zoneNamed(id || 'GMT'));
    } catch {
      return new TimeZone(zoneNamed('GMT'));
    }
  }
}

const fieldNames = [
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

const daysPerUnit: Partial<Record<CalendarField, number>> = {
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
  /** Fields that were set and not yet resolved, so that the 31st can be set before a month that has one. */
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
    else if (unit) pending.millis += (value - (Math.floor(pending.millis / unit) % (maxima[field] as number))) * unit;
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
    const count = maxima[field];
    return count ? count - 1 : lastOf(month).get(field);
  }

  clone(): Calendar {
    return Object.assign(new Calendar(this.time, this.zone), { rules: this.rules, isLenient: this.isLenient });
  }

  equals(other: unknown): boolean {
    return other instanceof Calendar && other.time === this.time && other.zone === this.zone;
  }

  compareTo(other: Calendar): number {
    return order(this.time, other.time);
  }
}

/** One more than the highest value of the fields whose range is fixed. */
const maxima: Partial<Record<CalendarField, number>> = {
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
  ERA: ({ year }) => Number(year > 0),
  YEAR: ({ year }) => (year > 0 ? year : 1 - year),
  MONTH: ({ month }) => month - 1,
  WEEK_OF_YEAR: (wall, { rules }) => weekOfYear(wall, rules).week,
  WEEK_OF_MONTH: (wall, { rules }) => weekOfMonth(wall, rules),
  DATE: ({ day }) => day,
  DAY_OF_YEAR: dayOfYear,
  DAY_OF_WEEK: ({ epochDay }) => dayOfWeek(epochDay),
  DAY_OF_WEEK_IN_MONTH: ({ day }) => Math.ceil(day / 7),
  AM_PM: ({ hour }) => Number(hour >= 12),
  HOUR: ({ hour }) => hour % 12,
  HOUR_OF_DAY: ({ hour }) => hour,
  MINUTE: ({ minute }) => minute,
  SECOND: ({ second }) => second,
  MILLISECOND: ({ millisecond }) => millisecond,
  ZONE_OFFSET: (_, { zone, time }) => zone.standardOffsetAt(time),
  DST_OFFSET: (_, { zone, time }) => zone.offsetAt(time) - zone.standardOffsetAt(time),
};

declare module './signatures.js' {
  interface Held {
    Date: JavaDate;
    SqlDate: JavaDate;
    Timestamp: JavaTimestamp;
    Locale: Locale;
    TimeZone: TimeZone;
    Calendar: Calendar;
    GregorianCalendar: Calendar;
  }
}

/** The instant at which the local clocks show a time. `month` counts from 1, and any part may overflow. */
export const localInstant = (year: number, month: number, day: number, hour = 0, minute = 0, second = 0): number =>
  localZone().toInstant(epochDayOf(year, month, day) * DAY + hour * HOUR + minute * MINUTE + second * SECOND);

const partOf =
  (field: CalendarField, base = 0) =>
  (date: JavaDate): number =>
    new Calendar(date.time).get(field) - base;
const setterOf =
  (field: CalendarField, base = 0) =>
  (date: JavaDate, value: number): number =>
    (date.time = new Calendar(date.time).set(field, value + base).time);

defineClass(
  'Date',
  'java.util.Date',
  { parents: ['Comparable', 'Serializable'], heldBy: JavaDate },
  {
    'new(long=)': (time = platform.now()) => new JavaDate(Number(time)),
    'new(int,int,int,int=,int=,int=)': (year, month, ...rest) =>
      new JavaDate(localInstant(year + 1900, month + 1, ...rest)),
    'long getTime()': (self) => self.time,
    'void setTime(long)': (self, time) => (self.time = Number(time)),
    'boolean before(Date)': (a, b) => a.time < b.time,
    'boolean after(Date)': (a, b) => a.time > b.time,
    'int compareTo(Date)': (a, b) => a.compareTo(b),
    'Object clone()': (self) => new JavaDate(self.time),
    'int getYear()': partOf('YEAR', 1900),
    'int getMonth()': partOf('MONTH'),
    'int getDate()': partOf('DATE'),
    'int getDay()': partOf('DAY_OF_WEEK', 1),
    'int getHours()': partOf('HOUR_OF_DAY'),
    'int getMinutes()': partOf('MINUTE'),
    'int getSeconds()': partOf('SECOND'),
    'int getTimezoneOffset()': (self) => 0 - localZone().offsetAt(self.time) / MINUTE,
    'void setYear(int)': setterOf('YEAR', 1900),
    'void setMonth(int)': setterOf('MONTH'),
    'void setDate(int)': setterOf('DATE'),
    'void setHours(int)': setterOf('HOUR_OF_DAY'),
    'void setMinutes(int)': setterOf('MINUTE'),
    'void setSeconds(int)': setterOf('SECOND'),
    'String toGMTString()': (self) => datePattern("d MMM yyyy HH:mm:ss 'GMT'", 'en_US', 'GMT').format(self.time),
  },
);

function parseSqlTime(text: string): Timestamp {
  const match = /^(\d{4})-(\d\d?)-(\d\d?)(?: (\d\d?):(\d\d?):(\d\d?)(?:\.(\d{1,9}))?)?$/.exec(text.trim());
  if (!match) raise('IllegalArgumentException', 'Timestamp format must be yyyy-mm-dd hh:mm:ss[.fffffffff]');
  const [year, month, day, ...time] = match.slice(1, 7).map((part) => Number(part ?? 0));
  return timestampOf(localInstant(year, month, day, ...time), Number((match[7] ?? '').padEnd(9, '0')));
}

defineClass(
  'Timestamp',
  'java.sql.Timestamp',
  { parents: ['Date'], heldBy: JavaTimestamp },
  {
    'new(long)': (time) => new JavaTimestamp(Number(time)),
    'static Timestamp valueOf(String)': (text) => new JavaTimestamp(parseSqlTime(text)),
    'int getNanos()': (self) => self.nanos,
  },
);

defineClass(
  'SqlDate',
  'java.sql.Date',
  { parents: ['Date'], heldBy: SqlDate },
  {
    'new(long)': (time) => new SqlDate(Number(time)),
    'static SqlDate valueOf(String)': (text) => new SqlDate(epochMillis(parseSqlTime(text))),
  },
);

const locales = {
  ROOT: 'en',
  ENGLISH: 'en',
  US: 'en_US',
  UK: 'en_GB',
  CANADA: 'en_CA',
  CANADA_FRENCH: 'fr_CA',
  FRENCH: 'fr',
  FRANCE: 'fr_FR',
  GERMAN: 'de',
  GERMANY: 'de_DE',
  ITALIAN: 'it',
  ITALY: 'it_IT',
  JAPANESE: 'ja',
  JAPAN: 'ja_JP',
  KOREAN: 'ko',
  KOREA: 'ko_KR',
  CHINESE: 'zh',
  CHINA: 'zh_CN',
  SIMPLIFIED_CHINESE: 'zh_CN',
  TAIWAN: 'zh_TW',
};

const localeOf = (language: string, country = ''): Locale =>
  new Locale(language.toLowerCase() + (country && `_${country.toUpperCase()}`));

defineClass(
  'Locale',
  'java.util.Locale',
  { heldBy: Locale },
  {
    'new(String,String=,String=)': localeOf,
    'static Locale getDefault()': () => new Locale(),
    'static Locale forLanguageTag(String)': (tag) => localeOf(...(tag.split('-') as [string, string?])),
    'String getLanguage()': (self) => self.code.split('_')[0],
    'String getCountry()': (self) => self.code.split('_')[1] ?? '',
    ...constants('Locale', Object.fromEntries(Object.entries(locales).map(([name, code]) => [name, new Locale(code)]))),
  },
);

defineClass(
  'TimeZone',
  'java.util.TimeZone',
  { heldBy: TimeZone },
  {
    'static TimeZone getTimeZone(String)': (id) => TimeZone.named(id),
    'static TimeZone getDefault()': () => new TimeZone(),
    'String getID()': ({ zone }) => zone.id,
    'int getOffset(long)': ({ zone }, time) => zone.offsetAt(Number(time)),
    'int getRawOffset()': ({ zone }) => zone.standardOffsetAt(platform.now()),
    'boolean inDaylightTime(Date)': ({ zone }, { time }) => zone.offsetAt(time) !== zone.standardOffsetAt(time),
  },
);

const fieldNumbered = (number: number): CalendarField =>
  fieldNames[number] ?? raise('ArrayIndexOutOfBoundsException', String(number));
const numbered = (names: readonly string[], first = 0): object =>
  constants('int', Object.fromEntries(names.map((name, i) => [name, first + i])));

function setDateAndTime(calendar: Calendar, ...values: (number | undefined)[]): void {
  const fields: CalendarField[] = ['YEAR', 'MONTH', 'DATE', 'HOUR_OF_DAY', 'MINUTE', 'SECOND'];
  for (const [i, value] of values.entries()) if (value !== undefined) calendar.set(fields[i], value);
}

function displayName(calendar: Calendar, field: number, style: number, { code }: Locale): string | null {
  const locale = localeNamed(code);
  const isLong = (style & 3) === 2;
  const names: Partial<Record<CalendarField, string[]>> = {
    MONTH: isLong ? locale.months : locale.shortMonths,
    DAY_OF_WEEK: ['', ...(isLong ? locale.days : locale.shortDays)],
    AM_PM: locale.halfDays,
    ERA: locale.eras,
  };
  return names[fieldNumbered(field)]?.[calendar.get(fieldNumbered(field))] ?? null;
}

defineClass(
  'Calendar',
  'java.util.Calendar',
  { parents: ['Comparable'] },
  {
    'static Calendar getInstance(Locale=)': (locale) => new Calendar(undefined, undefined, locale?.code),
    'static Calendar getInstance(TimeZone,Locale=)': ({ zone }, locale) => new Calendar(undefined, zone, locale?.code),
    'int get(int)': (self, field) => self.get(fieldNumbered(field)),
    'void set(int,int)': (self, field, value) => self.set(fieldNumbered(field), value),
    'void set(int,int,int,int=,int=,int=)': setDateAndTime,
    'void add(int,int)': (self, field, amount) => self.add(fieldNumbered(field), amount),
    'void clear()': (self) => (self.time = self.zone.toInstant(0)),
    'Date getTime()': (self) => new JavaDate(self.time),
    'void setTime(Date)': (self, date) => (self.time = date.time),
    'long getTimeInMillis()': (self) => self.time,
    'void setTimeInMillis(long)': (self, time) => (self.time = Number(time)),
    'TimeZone getTimeZone()': (self) => new TimeZone(self.zone),
    'void setTimeZone(TimeZone)': (self, { zone }) => (self.zone = zone),
    'void setLenient(boolean)': (self, isLenient) => (self.isLenient = isLenient),
    'int getActualMaximum(int)': (self, field) => self.maximum(fieldNumbered(field)),
    'int getActualMinimum(int)': (_, field) => Number(fieldNumbered(field) in daysPerUnit),
    'int getFirstDayOfWeek()': (self) => self.rules.firstDay,
    'void setFirstDayOfWeek(int)': (self, firstDay) => (self.rules = { ...self.rules, firstDay }),
    'int getMinimalDaysInFirstWeek()': (self) => self.rules.minimalDays,
    'void setMinimalDaysInFirstWeek(int)': (self, minimalDays) => (self.rules = { ...self.rules, minimalDays }),
    'int getWeekYear()': (self) => weekOfYear(self.wall, self.rules).weekYear,
    'String getDisplayName(int,int,Locale)': displayName,
    'boolean before(Object)': (self, other) => other instanceof Calendar && self.time < other.time,
    'boolean after(Object)': (self, other) => other instanceof Calendar && self.time > other.time,
    'Object clone()': (self) => self.clone(),
    ...numbered(fieldNames),
    ...numbered([
      'JANUARY',
      'FEBRUARY',
      'MARCH',
      'APRIL',
      'MAY',
      'JUNE',
      'JULY',
      'AUGUST',
      'SEPTEMBER',
      'OCTOBER',
      'NOVEMBER',
      'DECEMBER',
    ]),
    ...numbered(['SUNDAY', 'MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY'], 1),
    ...constants('int', { DAY_OF_MONTH: 5, AM: 0, PM: 1, SHORT: 1, LONG: 2 }),
  },
);

defineClass(
  'GregorianCalendar',
  'java.util.GregorianCalendar',
  { parents: ['Calendar'], heldBy: Calendar },
  {
    'new(Locale=)': (locale) => new Calendar(undefined, undefined, locale?.code),
    'new(TimeZone,Locale=)': ({ zone }, locale) => new Calendar(undefined, zone, locale?.code),
    'new(int,int,int,int=,int=,int=)': (year, month, ...rest) => new Calendar(localInstant(year, month + 1, ...rest)),
    'boolean isLeapYear(int)': (_, year) => daysInMonth(year, 2) === 29,
  },
);
