import { daysInMonth, weekOfYear } from '../../values/calendar.js';
import { UnsupportedError } from '../../values/errors.js';
import { localeNamed } from '../../values/locale.js';
import { platform } from '../../values/platform.js';
import { MINUTE, SECOND } from '../../values/time-units.js';
import { epochMillis, extraNanos, timestampOf } from '../../values/timestamp.js';
import type { Timestamp } from '../../values/value.js';
import { datePattern, localZone } from '../shared/masks.js';
import { Calendar, daysPerUnit, fieldNames, localInstant, type CalendarField } from './calendar.js';
import { TimeZone, type Locale } from './locales.js';
import { compareValues, hashAs, raise } from './objects.js';
import { Moment } from './time/moment.js';
import { ZoneId } from './time/zones.js';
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
    return compareValues(this.time, other.time);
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

  override equals(other: unknown): boolean {
    return other instanceof JavaDate && this.compareTo(other) === 0;
  }

  override compareTo(other: JavaDate): number {
    return (
      super.compareTo(other) || compareValues(this.extraNanos, other instanceof JavaTimestamp ? other.extraNanos : 0)
    );
  }

  override toString(): string {
    const fraction = String(this.nanos)
      .padStart(9, '0')
      .replace(/(?<=.)0+$/, '');
    return `${datePattern('yyyy-MM-dd HH:mm:ss').format(this.time)}.${fraction}`;
  }
}

export class SqlDate extends JavaDate {
  override toString(): string {
    return datePattern('yyyy-MM-dd').format(this.time);
  }
}

export class SqlTime extends JavaDate {
  override toString(): string {
    return datePattern('HH:mm:ss').format(this.time);
  }
}

declare module './signatures.js' {
  interface Held {
    Date: JavaDate;
    SqlDate: JavaDate;
    SqlTime: JavaDate;
    Timestamp: JavaTimestamp;
    Calendar: Calendar;
    GregorianCalendar: Calendar;
  }
}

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
    'static Date from(Instant)': ({ instant }) => new JavaDate(instant),
    'Instant toInstant()': (self) => Moment.instant(self.time, self instanceof JavaTimestamp ? self.extraNanos : 0),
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

export function parseSqlTime(text: string): Timestamp {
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
    'static Timestamp valueOf(LocalDateTime)': ({ wall, extraNanos }) =>
      new JavaTimestamp(timestampOf(localZone().toInstant(wall), extraNanos)),
    'static Timestamp from(Instant)': ({ instant, extraNanos }) => new JavaTimestamp(timestampOf(instant, extraNanos)),
    'LocalDateTime toLocalDateTime()': (self) =>
      new Moment('LocalDateTime', localZone().toWall(self.time), self.extraNanos),
    'boolean before(Timestamp)': (a, b) => a.compareTo(b) < 0,
    'boolean after(Timestamp)': (a, b) => a.compareTo(b) > 0,
    'Object clone()': (self) => new JavaTimestamp(self.value),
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
    'static SqlDate valueOf(LocalDate)': ({ wall }) => new SqlDate(localZone().toInstant(wall)),
    'LocalDate toLocalDate()': (self) => new Moment('LocalDate', localZone().toWall(self.time)),
  },
);

defineClass(
  'SqlTime',
  'java.sql.Time',
  { parents: ['Date'], heldBy: SqlTime },
  {
    'new(long)': (time) => new SqlTime(Number(time)),
    'static SqlTime valueOf(String)': (text) => new SqlTime(epochMillis(parseSqlTime(`1970-01-01 ${text}`))),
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

/** Adds to a field, and goes round without changing any larger one. */
function roll(calendar: Calendar, field: CalendarField, amount: number): void {
  if (/WEEK|ERA|OFFSET/.test(field)) throw new UnsupportedError(`Rolling the field ${field} of a Calendar`);
  const value = calendar.get(field);
  const first = field in daysPerUnit ? 1 : 0;
  const size = calendar.maximum(field) - first + 1;
  const rolled = field === 'YEAR' ? value + amount : first + ((((value - first + amount) % size) + size) % size);
  calendar.add(field, rolled - value);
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
    'void roll(int,int)': (self, field, amount) => roll(self, fieldNumbered(field), amount),
    'void roll(int,boolean)': (self, field, isUp) => roll(self, fieldNumbered(field), isUp ? 1 : -1),
    'boolean isLenient()': (self) => self.isLenient,
    'void clear()': (self) => (self.time = self.zone.toInstant(0)),
    'Date getTime()': (self) => new JavaDate(self.time),
    'void setTime(Date)': (self, date) => (self.time = date.time),
    'Instant toInstant()': (self) => Moment.instant(self.time),
    'long getTimeInMillis()': (self) => self.time,
    'void setTimeInMillis(long)': (self, time) => (self.time = Number(time)),
    'TimeZone getTimeZone()': (self) => new TimeZone(self.zone),
    'void setTimeZone(TimeZone)': (self, { zone }) => (self.zone = zone),
    'void setLenient(boolean)': (self, isLenient) => (self.isLenient = isLenient),
    'int getActualMaximum(int)': (self, field) => self.maximum(fieldNumbered(field)),
    'int getActualMinimum(int)': (_, field) => (fieldNumbered(field) in daysPerUnit ? 1 : 0),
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
    'static GregorianCalendar from(ZonedDateTime)': ({ instant, zone }) => new Calendar(instant, zone?.rules),
    'ZonedDateTime toZonedDateTime()': ({ time, zone }) => Moment.instant(time).withZoneSameInstant(ZoneId.of(zone.id)),
    'boolean isLeapYear(int)': (_, year) => daysInMonth(year, 2) === 29,
  },
);
