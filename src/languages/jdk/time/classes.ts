import { dayOfYear, daysInMonth } from '../../../values/calendar.js';
import { platform } from '../../../values/platform.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../../values/time-units.js';
import type { Long } from '../../../values/value.js';
import { FULL, LONG, MEDIUM, SHORT, stylePattern } from '../../shared/masks.js';
import type { Locale } from '../locales.js';
import { constants, defineClass } from '../types.js';
import { between, Duration, Period, plus, truncated, unitWord, type Unit } from './amounts.js';
import { MonthOrWeekday, weekdayOf, type Adjuster } from './fields.js';
import { defaultNotations, Formatter, notations, patternNotation } from './formats.js';
import { kinds, localAt, modulo, Moment, type Kind } from './moment.js';
import { ZoneId } from './zones.js';

declare module '../signatures.js' {
  interface Held extends Record<Kind | 'Temporal', Moment> {
    DateTimeFormatter: Formatter;
    FormatStyle: number;
    ZoneId: ZoneId;
    ZoneOffset: ZoneId;
    ZoneRules: ZoneId['rules'];
  }
}

defineClass('ZoneId', 'java.time.ZoneId', {}, () => ({
  'static ZoneId of(String)': (id: string) => ZoneId.of(id),
  'static ZoneId systemDefault()': () => ZoneId.local(),
  'String getId()': ({ id }: ZoneId) => id,
  'ZoneRules getRules()': ({ rules }: ZoneId) => rules,
}));

defineClass('ZoneOffset', 'java.time.ZoneOffset', { parents: ['ZoneId'] }, () => ({
  'static ZoneOffset UTC': () => ZoneId.ofOffset(0),
  'static ZoneOffset of(String)': (id: string) => ZoneId.of(id),
  'static ZoneOffset ofHours(int)': (hours: number) => ZoneId.ofOffset(hours * HOUR),
  'static ZoneOffset ofHoursMinutes(int,int)': (hours: number, minutes: number) =>
    ZoneId.ofOffset(hours * HOUR + minutes * MINUTE),
  'static ZoneOffset ofTotalSeconds(int)': (seconds: number) => ZoneId.ofOffset(seconds * SECOND),
  'int getTotalSeconds()': ({ rules }: ZoneId) => rules.offsetAt(0) / SECOND,
}));

type Rules = ZoneId['rules'];

defineClass('ZoneRules', 'java.time.zone.ZoneRules', {}, () => ({
  'ZoneOffset getOffset(Instant)': (rules: Rules, { instant }: Moment) => ZoneId.ofOffset(rules.offsetAt(instant)),
  'ZoneOffset getOffset(LocalDateTime)': (rules: Rules, { wall }: Moment) =>
    ZoneId.ofOffset(wall - ZoneId.of(rules.id).instantOf(wall)),
  'ZoneOffset getStandardOffset(Instant)': (rules: Rules, { instant }: Moment) =>
    ZoneId.ofOffset(rules.standardOffsetAt(instant)),
  'boolean isDaylightSavings(Instant)': (rules: Rules, { instant }: Moment) =>
    rules.offsetAt(instant) !== rules.standardOffsetAt(instant),
}));

defineClass('FormatStyle', 'java.time.format.FormatStyle', {}, () =>
  constants('FormatStyle', { FULL, LONG, MEDIUM, SHORT }),
);

const styled = (date?: number, time?: number): Formatter =>
  new Formatter(patternNotation((locale) => stylePattern(date, time, locale)));

defineClass('DateTimeFormatter', 'java.time.format.DateTimeFormatter', { heldBy: Formatter }, () => ({
  'static DateTimeFormatter ofPattern(String,Locale=)': (pattern: string, locale?: Locale) =>
    new Formatter(
      patternNotation(() => pattern),
      locale?.code,
    ),
  'static DateTimeFormatter ofLocalizedDate(FormatStyle)': (style: number) => styled(style),
  'static DateTimeFormatter ofLocalizedTime(FormatStyle)': (style: number) => styled(undefined, style),
  'static DateTimeFormatter ofLocalizedDateTime(FormatStyle,FormatStyle=)': (date: number, time = date) =>
    styled(date, time),
  'DateTimeFormatter withLocale(Locale)': ({ notation, zone }: Formatter, { code }: Locale) =>
    new Formatter(notation, code, zone),
  'DateTimeFormatter withZone(ZoneId)': ({ notation, locale }: Formatter, zone: ZoneId) =>
    new Formatter(notation, locale, zone),
  'String format(Temporal)': (self: Formatter, moment: Moment) => self.format(moment),
  'Temporal parse(String)': (self: Formatter, text: string) => self.parse(text),
  ...constants(
    'DateTimeFormatter',
    Object.fromEntries(Object.entries(notations).map(([name, each]) => [name, new Formatter(each)])),
  ),
}));

const isLeap = ({ parts }: Moment): boolean => daysInMonth(parts.year, 2) === 29;
const lengthOfMonth = ({ parts }: Moment): number => daysInMonth(parts.year, parts.month);
const at = (date: Moment, time: Moment): Moment =>
  new Moment('LocalDateTime', date.wall + modulo(time.wall, DAY), time.extraNanos);
const timeAt = (hour: number, minute: number, second?: number, nano?: number): Moment =>
  localAt(1970, 1, 1, hour, minute, second, nano).as('LocalTime');
const ofSeconds = (seconds: Long, nanos: Long = 0): Moment =>
  Moment.ofNanos(BigInt(seconds) * 1_000_000_000n + BigInt(nanos));

defineClass(
  'Temporal',
  ['java.time.temporal.Temporal', 'java.time.temporal.TemporalAccessor'],
  { parents: ['Comparable'] },
  () => ({
    'String format(DateTimeFormatter)': (self: Moment, formatter: Formatter) => formatter.format(self),
    'boolean isBefore(Temporal)': (a: Moment, b: Moment) => a.compareTo(b) < 0,
    'boolean isAfter(Temporal)': (a: Moment, b: Moment) => a.compareTo(b) > 0,
    'boolean isEqual(Temporal)': (a: Moment, b: Moment) => a.compareTo(b) === 0,
    'long until(Temporal,ChronoUnit)': between,
    'int get(TemporalField)': (self: Moment, read: (moment: Moment) => number) => read(self),
    'int getYear()': ({ parts }: Moment) => parts.year,
    'int getMonthValue()': ({ parts }: Moment) => parts.month,
    'Month getMonth()': ({ parts }: Moment) => MonthOrWeekday.of('Month', parts.month),
    'int getDayOfMonth()': ({ parts }: Moment) => parts.day,
    'int getDayOfYear()': ({ parts }: Moment) => dayOfYear(parts),
    'DayOfWeek getDayOfWeek()': (self: Moment) => MonthOrWeekday.of('DayOfWeek', weekdayOf(self)),
    'int getHour()': ({ parts }: Moment) => parts.hour,
    'int getMinute()': ({ parts }: Moment) => parts.minute,
    'int getSecond()': ({ parts }: Moment) => parts.second,
    'int getNano()': ({ nanoOfSecond }: Moment) => nanoOfSecond,
    'int lengthOfMonth()': lengthOfMonth,
    'int lengthOfYear()': (self: Moment) => (isLeap(self) ? 366 : 365),
    'boolean isLeapYear()': isLeap,
    'long toEpochDay()': ({ parts }: Moment) => parts.epochDay,
    'LocalDate toLocalDate()': (self: Moment) => self.as('LocalDate'),
    'LocalTime toLocalTime()': (self: Moment) => self.as('LocalTime'),
  }),
);

/** Returns `moment` with one part changed. `place` is the index of that part among the parameters of `localAt`. */
function withPart(moment: Moment, place: number, value: number): Moment {
  const { year, month, day, hour, minute, second } = moment.parts;
  const parts = [year, month, day, hour, minute, second, moment.nanoOfSecond].with(place, value) as [
    number,
    number,
    number,
  ];
  if (place < 2) parts[2] = Math.min(day, daysInMonth(parts[0], parts[1]));
  const { wall, extraNanos } = localAt(...parts);
  return moment.withWallTime(wall, extraNanos);
}

const units: Unit[] = ['YEARS', 'MONTHS', 'WEEKS', 'DAYS', 'HOURS', 'MINUTES', 'SECONDS', 'MILLIS', 'NANOS'];
const partNames = ['Year', 'Month', 'DayOfMonth', 'Hour', 'Minute', 'Second', 'Nano'];

/** The members that all of these classes have. Each returns an object of its own class. */
const sharedMembers = (kind: Kind): object => ({
  [`static ${kind} now(ZoneId=)`]: (zone = ZoneId.local()) =>
    Moment.instant(platform.now()).withZoneSameInstant(zone, kind),
  [`static ${kind} ofInstant(Instant,ZoneId)`]: (instant: Moment, zone: ZoneId) =>
    instant.withZoneSameInstant(zone, kind),
  [`static ${kind} from(Temporal)`]: (moment: Moment) => moment.as(kind),
  [`static ${kind} parse(String,DateTimeFormatter=)`]: (
    text: string,
    formatter = new Formatter(defaultNotations[kind]),
  ) => formatter.parse(text, kind),
  [`${kind} plus(long,ChronoUnit)`]: plus,
  [`${kind} minus(long,ChronoUnit)`]: (self: Moment, count: Long, unit: Unit) => plus(self, -count, unit),
  [`${kind} plus(TemporalAmount)`]: (self: Moment, amount: Duration | Period) => amount.addTo(self, 1),
  [`${kind} minus(TemporalAmount)`]: (self: Moment, amount: Duration | Period) => amount.addTo(self, -1),
  [`${kind} truncatedTo(ChronoUnit)`]: truncated,
  [`${kind} with(TemporalAdjuster)`]: (self: Moment, adjust: Adjuster) => adjust(self),
  [`${kind} with(DayOfWeek)`]: (self: Moment, { value }: MonthOrWeekday) => self.plusDays(value - weekdayOf(self)),
  [`${kind} with(LocalTime)`]: (self: Moment, time: Moment) =>
    self.withWallTime(at(self.as('LocalDate'), time).wall, time.extraNanos),
  [`${kind} withDayOfYear(int)`]: (self: Moment, day: number) => self.plusDays(day - dayOfYear(self.parts)),
  ...Object.fromEntries([
    ...partNames.map((name, place): [string, unknown] => [
      `${kind} with${name}(int)`,
      (self: Moment, value: number) => withPart(self, place, value),
    ]),
    ...units.flatMap((unit): [string, unknown][] => [
      [`${kind} plus${unitWord(unit)}(long)`, (self: Moment, count: Long) => plus(self, count, unit)],
      [`${kind} minus${unitWord(unit)}(long)`, (self: Moment, count: Long) => plus(self, -count, unit)],
    ]),
  ]),
});

type Parts = [number, number];

const zonedMembers = (kind: Kind): object => ({
  [`static ${kind} of(LocalDateTime,ZoneId)`]: (local: Moment, zone: ZoneId) => local.withZoneSameLocal(zone, kind),
  [`static ${kind} of(LocalDate,LocalTime,ZoneId)`]: (date: Moment, time: Moment, zone: ZoneId) =>
    at(date, time).withZoneSameLocal(zone, kind),
  [`static ${kind} of(int,int,int,int,int,int,int,ZoneId)`]: (...values: unknown[]) =>
    localAt(...(values.slice(0, -1) as Parts)).withZoneSameLocal(values.at(-1) as ZoneId, kind),
  [`${kind} withZoneSameInstant|withOffsetSameInstant(ZoneId)`]: (self: Moment, zone: ZoneId) =>
    self.withZoneSameInstant(zone, kind),
  [`${kind} withZoneSameLocal|withOffsetSameLocal(ZoneId)`]: (self: Moment, zone: ZoneId) =>
    self.withZoneSameLocal(zone, kind),
  'ZonedDateTime atZoneSameInstant(ZoneId)': (self: Moment, zone: ZoneId) => self.withZoneSameInstant(zone),
  'ZonedDateTime atZoneSimilarLocal(ZoneId)': (self: Moment, zone: ZoneId) => self.withZoneSameLocal(zone),
  'ZoneId getZone()': ({ zone }: Moment) => zone,
  'ZoneOffset getOffset()': ({ offset }: Moment) => ZoneId.ofOffset(offset),
  'long toEpochSecond()': ({ instant }: Moment) => Math.floor(instant / SECOND),
  ...Object.fromEntries(
    (['Instant', 'LocalDateTime', 'OffsetDateTime', 'ZonedDateTime'] as const).map((to) => [
      `${to} to${to}()`,
      (self: Moment) => self.as(to),
    ]),
  ),
});

const ownMembers: Record<Kind, (kind: Kind) => object> = {
  LocalDate: () => ({
    'static LocalDate of(int,int,int)': (...parts: Parts) => localAt(...parts).as('LocalDate'),
    'static LocalDate of(int,Month,int)': (year: number, { value }: MonthOrWeekday, day: number) =>
      localAt(year, value, day).as('LocalDate'),
    'static LocalDate ofEpochDay(long)': (day: number) => new Moment('LocalDate', day * DAY),
    'static LocalDate ofYearDay(int,int)': (year: number, day: number) =>
      localAt(year, 1)
        .as('LocalDate')
        .plusDays(day - 1),
    'Period until(LocalDate)': (from: Moment, to: Moment) => Period.between(from, to),
    'LocalDateTime atStartOfDay()': (self: Moment) => self.as('LocalDateTime'),
    'ZonedDateTime atStartOfDay(ZoneId)': (self: Moment, zone: ZoneId) => self.withZoneSameLocal(zone),
    'LocalDateTime atTime(LocalTime)': at,
    'LocalDateTime atTime(int,int,int=,int=)': (self: Moment, ...parts: Parts) => at(self, timeAt(...parts)),
  }),
  LocalTime: () => ({
    'static LocalTime of(int,int,int=,int=)': timeAt,
    'static LocalTime ofSecondOfDay(long)': (seconds: number) => new Moment('LocalTime', seconds * SECOND),
    'int toSecondOfDay()': ({ wall }: Moment) => Math.floor(wall / SECOND),
    'LocalDateTime atDate(LocalDate)': (self: Moment, date: Moment) => at(date, self),
    ...constants('LocalTime', {
      MIN: timeAt(0, 0),
      MIDNIGHT: timeAt(0, 0),
      NOON: timeAt(12, 0),
      MAX: timeAt(23, 59, 59, 999_999_999),
    }),
  }),
  LocalDateTime: () => ({
    'static LocalDateTime of(int,int,int,int,int,int=,int=)': localAt,
    'static LocalDateTime of(LocalDate,LocalTime)': at,
    'static LocalDateTime ofEpochSecond(long,int,ZoneOffset)': (seconds: Long, nanos: number, zone: ZoneId) =>
      ofSeconds(seconds, nanos).withZoneSameInstant(zone, 'LocalDateTime'),
    'ZonedDateTime atZone(ZoneId)': (self: Moment, zone: ZoneId) => self.withZoneSameLocal(zone),
    'OffsetDateTime atOffset(ZoneOffset)': (self: Moment, zone: ZoneId) =>
      self.withZoneSameLocal(zone, 'OffsetDateTime'),
    'Instant toInstant(ZoneOffset)': (self: Moment, zone: ZoneId) => self.withZoneSameLocal(zone, 'Instant'),
    'long toEpochSecond(ZoneOffset)': (self: Moment, zone: ZoneId) =>
      Math.floor(self.withZoneSameLocal(zone).instant / SECOND),
  }),
  YearMonth: () => ({
    'static YearMonth of(int,int)': (...parts: Parts) => localAt(...parts).as('YearMonth'),
    'LocalDate atDay(int)': (self: Moment, day: number) => withPart(self.as('LocalDate'), 2, day),
    'LocalDate atEndOfMonth()': (self: Moment) => self.as('LocalDate').plusDays(lengthOfMonth(self) - 1),
  }),
  Instant: () => ({
    'static Instant EPOCH': () => Moment.instant(0),
    'static Instant ofEpochMilli(long)': (time: Long) => Moment.instant(Number(time)),
    'static Instant ofEpochSecond(long,long=)': ofSeconds,
    'long toEpochMilli()': ({ instant }: Moment) => instant,
    'long getEpochSecond()': ({ instant }: Moment) => Math.floor(instant / SECOND),
    'ZonedDateTime atZone(ZoneId)': (self: Moment, zone: ZoneId) => self.withZoneSameInstant(zone),
    'OffsetDateTime atOffset(ZoneOffset)': (self: Moment, zone: ZoneId) =>
      self.withZoneSameInstant(zone, 'OffsetDateTime'),
  }),
  OffsetDateTime: zonedMembers,
  ZonedDateTime: zonedMembers,
};

for (const kind of kinds)
  defineClass(kind, `java.time.${kind}`, { parents: ['Temporal'] }, (): object => ({
    ...sharedMembers(kind),
    ...ownMembers[kind](kind),
  }));
