import {
  addMonths,
  dayOfWeek,
  dayOfYear,
  daysInMonth,
  epochDayOf,
  splitWall,
  type WallTime,
} from '../../values/calendar.js';
import { parseDate } from '../../values/date-parse.js';
import { platform } from '../../values/platform.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../values/time-units.js';
import { epochMillis } from '../../values/timestamp.js';
import { utc } from '../../values/zone.js';
import { datePattern, fractionPattern, FULL, localZone, LONG, MEDIUM, SHORT, stylePattern } from '../masks.js';
import { hashAs, order, raise } from './objects.js';
import { constants, defineClass, namedConstants, typeNamed, type JavaType } from './types.js';

class Formatter {
  constructor(
    private readonly patternFor: (locale: string) => string,
    private readonly locale = '',
  ) {}

  /** Its letters are read as SimpleDateFormat's, but for `u`, which is the year here, and `S`, a fraction of a second. */
  static of(pattern: string, locale?: string): Formatter {
    return new Formatter(() => pattern.replace(/'[^']*'|u/g, (part) => (part === 'u' ? 'y' : part)), locale);
  }

  get compiled(): ReturnType<typeof datePattern> {
    const pattern = this.patternFor(this.locale);
    return pattern.includes('S') ? fractionPattern(pattern, this.locale) : datePattern(pattern, this.locale, 'UTC');
  }

  withLocale(locale: string): Formatter {
    return new Formatter(this.patternFor, locale);
  }
}

/** A LocalDate, LocalTime or LocalDateTime, to the millisecond. */
class Local {
  constructor(
    readonly id: keyof typeof kinds,
    /** What the clocks show, counted as if it were UTC. */
    readonly wall: number,
  ) {
    const time = ((wall % DAY) + DAY) % DAY;
    this.wall = id === 'LocalDate' ? wall - time : id === 'LocalTime' ? time : wall;
  }

  get javaType(): JavaType {
    return typeNamed(this.id);
  }

  get parts(): WallTime {
    return splitWall(this.wall);
  }

  equals(other: unknown): boolean {
    return other instanceof Local && other.id === this.id && other.wall === this.wall;
  }

  hashCode(): number {
    return hashAs(this.wall, 'Integer');
  }

  compareTo(other: Local): number {
    return order(this.wall, other.wall);
  }

  toString(): string {
    const seconds = this.wall % SECOND ? ':ss.SSS' : this.wall % MINUTE ? ':ss' : '';
    return Formatter.of(kinds[this.id] + seconds).compiled.format(this.wall);
  }
}

/** Each one's ISO pattern, up to the minutes. */
const kinds = { LocalDate: 'yyyy-MM-dd', LocalTime: 'HH:mm', LocalDateTime: "yyyy-MM-dd'T'HH:mm" };

declare module './signatures.js' {
  interface Held {
    DateTimeFormatter: Formatter;
    FormatStyle: number;
    Temporal: Local;
    LocalDate: Local;
    ChronoUnit: { between(from: Local, to: Local): number };
  }
}

function parsed(id: Local['id'], text: string, formatter?: Formatter): Local {
  const iso = kinds[id] + (/\.\d{3}$/.test(text) ? ':ss.SSS' : /:\d\d:/.test(text) ? ':ss' : '');
  const { mask, format } = (formatter ?? Formatter.of(iso)).compiled;
  const wall = parseDate(text, mask, false);
  // Unlike SimpleDateFormat, it takes only the whole text, written as the pattern has it.
  const isExact = wall !== undefined && format(wall) === text;
  return isExact
    ? new Local(id, epochMillis(wall))
    : raise('DateTimeParseException', `Text '${text}' could not be parsed`);
}

function wallAt(year: number, month: number, day: number, hour = 0, minute = 0, second = 0): number {
  const given = { year, month, day, hour, minute, second };
  const wall = epochDayOf(year, month, day) * DAY + hour * HOUR + minute * MINUTE + second * SECOND;
  const isValid = Object.entries(given).every(([name, value]) => splitWall(wall)[name as keyof WallTime] === value);
  return isValid ? wall : raise('IllegalArgumentException', 'The date or time is not valid.');
}

const spans = { Weeks: 7 * DAY, Days: DAY, Hours: HOUR, Minutes: MINUTE, Seconds: SECOND };
const monthSpans = { Years: 12, Months: 1 };

const shifts: [string, (wall: number, count: number) => number][] = [
  ...Object.entries(spans).map(([unit, span]): (typeof shifts)[number] => [unit, (wall, count) => wall + count * span]),
  ...Object.entries(monthSpans).map(([unit, span]): (typeof shifts)[number] => [
    unit,
    (wall, count) => addMonths(wall, count * span, utc),
  ]),
];

function monthsBetween(from: Local, to: Local): number {
  if (from.wall > to.wall) return 0 - monthsBetween(to, from);
  const [start, end] = [from.parts, to.parts];
  const intoMonth = ({ wall, parts }: Local): number => wall - (parts.epochDay - parts.day) * DAY;
  return 12 * (end.year - start.year) + end.month - start.month - Number(intoMonth(to) < intoMonth(from));
}

defineClass('FormatStyle', 'java.time.format.FormatStyle', {}, constants('FormatStyle', { FULL, LONG, MEDIUM, SHORT }));

defineClass(
  'DateTimeFormatter',
  'java.time.format.DateTimeFormatter',
  { heldBy: Formatter },
  {
    'static DateTimeFormatter ofPattern(String,Locale=)': (pattern, locale) => Formatter.of(pattern, locale?.code),
    'static DateTimeFormatter ofLocalizedDate(FormatStyle)': (style) =>
      new Formatter((locale) => stylePattern(style, undefined, locale)),
    'static DateTimeFormatter ofLocalizedTime(FormatStyle)': (style) =>
      new Formatter((locale) => stylePattern(undefined, style, locale)),
    'static DateTimeFormatter ofLocalizedDateTime(FormatStyle)': (style) =>
      new Formatter((locale) => stylePattern(style, style, locale)),
    'DateTimeFormatter withLocale(Locale)': (self, { code }) => self.withLocale(code),
    'String format(Temporal)': (self, { wall }) => self.compiled.format(wall),
    ...constants('DateTimeFormatter', {
      ISO_LOCAL_DATE: Formatter.of(kinds.LocalDate),
      ISO_DATE: Formatter.of(kinds.LocalDate),
      BASIC_ISO_DATE: Formatter.of('yyyyMMdd'),
    }),
  },
);

defineClass(
  'Temporal',
  'java.time.temporal.Temporal',
  { parents: ['Comparable'] },
  {
    'String format(DateTimeFormatter)': ({ wall }, formatter) => formatter.compiled.format(wall),
    'boolean isBefore(Temporal)': (a, b) => a.wall < b.wall,
    'boolean isAfter(Temporal)': (a, b) => a.wall > b.wall,
    'boolean isEqual(Temporal)': (a, b) => a.wall === b.wall,
    'int getYear()': ({ parts }) => parts.year,
    'int getMonthValue()': ({ parts }) => parts.month,
    'int getDayOfMonth()': ({ parts }) => parts.day,
    'int getDayOfYear()': ({ parts }) => dayOfYear(parts),
    'DayOfWeek getDayOfWeek()': ({ parts }) => weekdays[dayOfWeek(parts.epochDay - 1) - 1],
    'int getHour()': ({ parts }) => parts.hour,
    'int getMinute()': ({ parts }) => parts.minute,
    'int getSecond()': ({ parts }) => parts.second,
    'int lengthOfMonth()': ({ parts }) => daysInMonth(parts.year, parts.month),
    'boolean isLeapYear()': ({ parts }) => daysInMonth(parts.year, 2) === 29,
    'long toEpochDay()': ({ parts }) => parts.epochDay,
    'LocalDate toLocalDate()': ({ wall }) => new Local('LocalDate', wall),
    'LocalTime toLocalTime()': ({ wall }) => new Local('LocalTime', wall),
    'LocalDateTime atStartOfDay()': ({ wall }) => new Local('LocalDateTime', wall),
  },
);

const weekdays = ['MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY', 'SUNDAY'];

defineClass(
  'DayOfWeek',
  'java.time.DayOfWeek',
  {},
  {
    'int getValue()': (name) => weekdays.indexOf(name as string) + 1,
    ...namedConstants('DayOfWeek', weekdays),
  },
);

for (const id of Object.keys(kinds) as Local['id'][]) {
  const local = (wall: number): Local => new Local(id, wall);
  const signatures = { LocalDate: 'int,int,int', LocalTime: 'int,int,int=', LocalDateTime: 'int,int,int,int,int,int=' };
  const members = {
    [`static ${id} now()`]: () => local(localZone().toWall(platform.now())),
    [`static ${id} of(${signatures[id]})`]: (...parts: [number, number, number]) =>
      local(id === 'LocalTime' ? wallAt(1970, 1, 1, ...parts) : wallAt(...parts)),
    [`static ${id} parse(String,DateTimeFormatter=)`]: (text: string, formatter?: Formatter) =>
      parsed(id, text, formatter),
    [`${id} withDayOfMonth(int)`]: ({ wall, parts }: Local, day: number) =>
      local(wall + wallAt(parts.year, parts.month, day) - parts.epochDay * DAY),
    ...Object.fromEntries(
      shifts.flatMap(([unit, shift]) => [
        [`${id} plus${unit}(long)`, ({ wall }: Local, count: number) => local(shift(wall, count))],
        [`${id} minus${unit}(long)`, ({ wall }: Local, count: number) => local(shift(wall, -count))],
      ]),
    ),
  };
  defineClass(id, `java.time.${id}`, { parents: ['Temporal'] }, members as object);
}

const unitOf = (size: number, distance: (from: Local, to: Local) => number): object => ({
  between: (from: Local, to: Local) => Math.trunc(distance(from, to) / size) + 0,
});

defineClass(
  'ChronoUnit',
  'java.time.temporal.ChronoUnit',
  {},
  {
    'long between(Temporal,Temporal)': (self, from, to) => self.between(from, to),
    ...constants(
      'ChronoUnit',
      Object.fromEntries([
        ...Object.entries(spans).map(
          ([unit, span]) => [unit.toUpperCase(), unitOf(span, (from, to) => to.wall - from.wall)] as const,
        ),
        ...Object.entries(monthSpans).map(([unit, span]) => [unit.toUpperCase(), unitOf(span, monthsBetween)] as const),
      ]),
    ),
  },
);
