import { dayOfWeek, dayOfYear, daysInMonth, isoWeeks, weekOfYear, type WeekRules } from '../../../values/calendar.js';
import { localeNamed } from '../../../values/locale.js';
import type { Locale } from '../locales.js';
import { raise } from '../objects.js';
import { constants, defineClass, namedConstants, typeNamed, type JavaType } from '../types.js';
import { modulo, type Moment } from './moment.js';

const names = {
  DayOfWeek: 'MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY'.split(' '),
  Month: 'JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER'.split(' '),
};

/** A day of the week or a month. There is one object for each. */
export class MonthOrWeekday {
  static readonly #all = new Map<string, MonthOrWeekday>();

  private constructor(
    readonly kind: keyof typeof names,
    readonly value: number,
  ) {}

  static of(kind: MonthOrWeekday['kind'], value: number): MonthOrWeekday {
    const name = names[kind][value - 1] ?? raise('DateTimeException', `Invalid value for ${kind}: ${value}`);
    if (!MonthOrWeekday.#all.has(name)) MonthOrWeekday.#all.set(name, new MonthOrWeekday(kind, value));
    return MonthOrWeekday.#all.get(name) as MonthOrWeekday;
  }

  get javaType(): JavaType {
    return typeNamed(this.kind);
  }

  compareTo(other: MonthOrWeekday): number {
    return this.value - other.value;
  }

  toString(): string {
    return names[this.kind][this.value - 1];
  }
}

export const weekdayOf = ({ parts }: Moment): number => dayOfWeek(parts.epochDay - 1);

export type Adjuster = (moment: Moment) => Moment;
type FieldReader = (moment: Moment) => number;

declare module '../signatures.js' {
  interface Held {
    DayOfWeek: MonthOrWeekday;
    Month: MonthOrWeekday;
    TextStyle: string;
    TemporalAdjuster: Adjuster;
    TemporalField: FieldReader;
    WeekFields: WeekRules;
  }
}

defineClass('TextStyle', 'java.time.format.TextStyle', {}, () => namedConstants('TextStyle', ['FULL', 'SHORT']));

function displayName({ kind, value }: MonthOrWeekday, style: string, { code }: Locale): string {
  const { days, shortDays, months, shortMonths } = localeNamed(code);
  if (kind === 'Month') return (style === 'FULL' ? months : shortMonths)[value - 1];
  return (style === 'FULL' ? days : shortDays)[value % 7];
}

for (const kind of ['DayOfWeek', 'Month'] as const)
  defineClass(kind, `java.time.${kind}`, { parents: ['Comparable'] }, (): object => ({
    [`static ${kind} of(int)`]: (value: number) => MonthOrWeekday.of(kind, value),
    [`static ${kind} valueOf(String)`]: (name: string) => MonthOrWeekday.of(kind, names[kind].indexOf(name) + 1),
    'int getValue()': ({ value }: MonthOrWeekday) => value,
    'int ordinal()': ({ value }: MonthOrWeekday) => value - 1,
    'String name()': String,
    'String getDisplayName(TextStyle,Locale)': displayName,
    ...constants(kind, Object.fromEntries(names[kind].map((name, i) => [name, MonthOrWeekday.of(kind, i + 1)]))),
  }));

const firstOfMonth: Adjuster = (moment) => moment.plusDays(1 - moment.parts.day);
const firstOfYear: Adjuster = (moment) => moment.plusDays(1 - dayOfYear(moment.parts));
const lastOfMonth: Adjuster = (moment) =>
  moment.plusDays(daysInMonth(moment.parts.year, moment.parts.month) - moment.parts.day);

/** Creates an adjuster that finds the nearest given weekday in a direction, at least `minDays` days away. */
const toWeekday =
  (direction: 1 | -1, minDays: 0 | 1, start: Adjuster = (moment) => moment) =>
  ({ value }: MonthOrWeekday): Adjuster =>
  (moment) =>
    start(moment).plusDays(direction * (minDays + modulo(direction * (value - weekdayOf(start(moment))) - minDays, 7)));

defineClass('TemporalAdjuster', 'java.time.temporal.TemporalAdjuster', {});

defineClass('TemporalAdjusters', 'java.time.temporal.TemporalAdjusters', {}, () => ({
  'static TemporalAdjuster firstDayOfMonth()': () => firstOfMonth,
  'static TemporalAdjuster lastDayOfMonth()': () => lastOfMonth,
  'static TemporalAdjuster firstDayOfNextMonth()': () => (moment: Moment) => firstOfMonth(moment).plusMonths(1),
  'static TemporalAdjuster firstDayOfYear()': () => firstOfYear,
  'static TemporalAdjuster lastDayOfYear()': () => (moment: Moment) => firstOfYear(moment).plusMonths(12).plusDays(-1),
  'static TemporalAdjuster firstDayOfNextYear()': () => (moment: Moment) => firstOfYear(moment).plusMonths(12),
  'static TemporalAdjuster next(DayOfWeek)': toWeekday(1, 1),
  'static TemporalAdjuster nextOrSame(DayOfWeek)': toWeekday(1, 0),
  'static TemporalAdjuster previous(DayOfWeek)': toWeekday(-1, 1),
  'static TemporalAdjuster previousOrSame(DayOfWeek)': toWeekday(-1, 0),
  'static TemporalAdjuster firstInMonth(DayOfWeek)': toWeekday(1, 0, firstOfMonth),
  'static TemporalAdjuster lastInMonth(DayOfWeek)': toWeekday(-1, 0, lastOfMonth),
}));

const weekReader =
  (rules: WeekRules, part: 'week' | 'weekYear'): FieldReader =>
  ({ parts }) =>
    weekOfYear(parts, rules)[part];

defineClass('TemporalField', 'java.time.temporal.TemporalField', {});

defineClass('ChronoField', 'java.time.temporal.ChronoField', {}, () =>
  constants('TemporalField', {
    YEAR: ({ parts }) => parts.year,
    MONTH_OF_YEAR: ({ parts }) => parts.month,
    DAY_OF_MONTH: ({ parts }) => parts.day,
    DAY_OF_YEAR: ({ parts }) => dayOfYear(parts),
    DAY_OF_WEEK: weekdayOf,
    HOUR_OF_DAY: ({ parts }) => parts.hour,
    MINUTE_OF_HOUR: ({ parts }) => parts.minute,
    SECOND_OF_MINUTE: ({ parts }) => parts.second,
    MILLI_OF_SECOND: ({ parts }) => parts.millisecond,
  } satisfies Record<string, FieldReader>),
);

defineClass('IsoFields', 'java.time.temporal.IsoFields', {}, () =>
  constants('TemporalField', {
    QUARTER_OF_YEAR: ({ parts }: Moment) => Math.ceil(parts.month / 3),
    WEEK_OF_WEEK_BASED_YEAR: weekReader(isoWeeks, 'week'),
    WEEK_BASED_YEAR: weekReader(isoWeeks, 'weekYear'),
  }),
);

defineClass('WeekFields', 'java.time.temporal.WeekFields', {}, () => ({
  'static WeekFields ISO': () => isoWeeks,
  'static WeekFields of(Locale)': ({ code }: Locale) => localeNamed(code),
  'TemporalField weekOfWeekBasedYear()': (rules: WeekRules) => weekReader(rules, 'week'),
  'TemporalField weekBasedYear()': (rules: WeekRules) => weekReader(rules, 'weekYear'),
}));
