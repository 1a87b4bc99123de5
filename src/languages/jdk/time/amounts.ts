import { longOf } from '../../../values/long.js';
import { DAY } from '../../../values/time-units.js';
import type { Long } from '../../../values/value.js';
import { compareValues, raise } from '../objects.js';
import { defineClass, namedConstants } from '../types.js';
import { Moment } from './moment.js';

const SECOND = 1_000_000_000n;
const nanosPer = {
  NANOS: 1n,
  MICROS: 1000n,
  MILLIS: 1_000_000n,
  SECONDS: SECOND,
  MINUTES: 60n * SECOND,
  HOURS: 3600n * SECOND,
  DAYS: 86_400n * SECOND,
  WEEKS: 604_800n * SECOND,
};
const monthsPer = { MONTHS: 1, YEARS: 12, DECADES: 120, CENTURIES: 1200 };

export type Unit = keyof typeof nanosPer | keyof typeof monthsPer;

const isMonthly = (unit: Unit): unit is keyof typeof monthsPer => unit in monthsPer;
const isDaily = (unit: Unit): boolean => unit === 'DAYS' || unit === 'WEEKS';

export function plus(moment: Moment, count: Long, unit: Unit): Moment {
  if (isMonthly(unit)) return moment.plusMonths(Number(count) * monthsPer[unit]);
  if (isDaily(unit)) return moment.plusDays(Number(count) * (unit === 'WEEKS' ? 7 : 1));
  return moment.plusNanos(BigInt(count) * nanosPer[unit]);
}

export function truncated(moment: Moment, unit: Unit): Moment {
  if (isMonthly(unit) || unit === 'WEEKS')
    raise('UnsupportedTemporalTypeException', 'Unit is too large to be used for truncation');
  const nanos = Moment.instant(moment.wall, moment.extraNanos).epochNanos;
  const size = nanosPer[unit];
  const { wall, extraNanos } = Moment.ofNanos(nanos - (((nanos % size) + size) % size));
  return moment.withWallTime(wall, extraNanos);
}

function monthsBetween(from: Moment, to: Moment): number {
  if (from.wall > to.wall) return 0 - monthsBetween(to, from);
  const start = from.parts;
  const end = to.parts;
  const intoMonth = ({ wall, parts }: Moment): number => wall - (parts.epochDay - parts.day) * DAY;
  const incompleteMonth = intoMonth(to) < intoMonth(from) ? 1 : 0;
  return 12 * (end.year - start.year) + end.month - start.month - incompleteMonth;
}

/** Counts the whole units between two moments. Days and longer units use the local time in the first moment's zone. */
export function between(from: Moment, other: Moment, unit: Unit): Long {
  const to = from.zone ? other.as('Instant').withZoneSameInstant(from.zone) : other.as(from.kind);
  if (isMonthly(unit)) return Math.trunc(monthsBetween(from, to) / monthsPer[unit]) + 0;
  const shift = isDaily(unit) ? BigInt(to.offset - from.offset) * nanosPer.MILLIS : 0n;
  return longOf((to.epochNanos - from.epochNanos + shift) / nanosPer[unit]);
}

export class Duration {
  constructor(readonly nanos: bigint) {}

  addTo(moment: Moment, sign: number): Moment {
    return moment.plusNanos(BigInt(sign) * this.nanos);
  }

  equals(other: unknown): boolean {
    return other instanceof Duration && other.nanos === this.nanos;
  }

  compareTo(other: Duration): number {
    return compareValues(this.nanos, other.nanos);
  }

  toString(): string {
    const { nanos } = this;
    const seconds = (Number(nanos % nanosPer.MINUTES) / 1e9).toFixed(9).replace(/\.?0+$/, '');
    return `PT${amountText({ H: nanos / nanosPer.HOURS, M: (nanos / nanosPer.MINUTES) % 60n, S: seconds }) || '0S'}`;
  }
}

const amountText = (parts: Record<string, bigint | number | string>): string =>
  Object.entries(parts)
    .map(([letter, count]) => (Number(count) ? `${count}${letter}` : ''))
    .join('');

export class Period {
  constructor(
    readonly years: number,
    readonly months = 0,
    readonly days = 0,
  ) {}

  static between(from: Moment, to: Moment): Period {
    const months = monthsBetween(from, to);
    return new Period(
      Math.trunc(months / 12) + 0,
      (months % 12) + 0,
      Number(between(from.plusMonths(months), to, 'DAYS')),
    );
  }

  addTo(moment: Moment, sign: number): Moment {
    return moment.plusMonths(sign * (12 * this.years + this.months)).plusDays(sign * this.days);
  }

  toString(): string {
    return `P${amountText({ Y: this.years, M: this.months, D: this.days }) || '0D'}`;
  }
}

declare module '../signatures.js' {
  interface Held {
    ChronoUnit: Unit;
    TemporalAmount: Duration | Period;
    Duration: Duration;
    Period: Period;
  }
}

/** A unit as it is written in a method's name. */
export const unitWord = (unit: Unit): string => unit[0] + unit.slice(1).toLowerCase();

defineClass('ChronoUnit', ['java.time.temporal.ChronoUnit', 'java.time.temporal.TemporalUnit'], {}, () => ({
  'long between(Temporal,Temporal)': (unit: Unit, from: Moment, to: Moment) => between(from, to, unit),
  'String toString()': unitWord,
  ...namedConstants('ChronoUnit', Object.keys({ ...nanosPer, ...monthsPer })),
}));

defineClass('TemporalAmount', 'java.time.temporal.TemporalAmount', {});

const durationUnits = ['NANOS', 'MILLIS', 'SECONDS', 'MINUTES', 'HOURS', 'DAYS'] as const;
const partSizes = { MILLIS: 1000n, SECONDS: 60n, MINUTES: 60n, HOURS: 24n };

defineClass('Duration', 'java.time.Duration', { parents: ['TemporalAmount', 'Comparable'], heldBy: Duration }, () => ({
  'static Duration between(Temporal,Temporal)': (from: Moment, to: Moment) =>
    new Duration(to.epochNanos - from.epochNanos),
  'static Duration ZERO': () => new Duration(0n),
  'long getSeconds()': ({ nanos }: Duration) => Math.floor(Moment.ofNanos(nanos).wall / 1000),
  'int getNano()': ({ nanos }: Duration) => Moment.ofNanos(nanos).nanoOfSecond,
  'boolean isZero()': ({ nanos }: Duration) => nanos === 0n,
  'boolean isNegative()': ({ nanos }: Duration) => nanos < 0n,
  'Duration abs()': ({ nanos }: Duration) => new Duration(nanos < 0n ? -nanos : nanos),
  'Duration negated()': ({ nanos }: Duration) => new Duration(-nanos),
  'Duration multipliedBy(long)': ({ nanos }: Duration, factor: Long) => new Duration(nanos * BigInt(factor)),
  'Duration dividedBy(long)': ({ nanos }: Duration, divisor: Long) => new Duration(nanos / BigInt(divisor)),
  'long toDaysPart()': ({ nanos }: Duration) => longOf(nanos / nanosPer.DAYS),
  'Duration plus(Duration)': (a: Duration, b: Duration) => new Duration(a.nanos + b.nanos),
  'Duration minus(Duration)': (a: Duration, b: Duration) => new Duration(a.nanos - b.nanos),
  ...(Object.fromEntries([
    ...durationUnits.flatMap((unit) => {
      const nanosIn = (count: Long): bigint => BigInt(count) * nanosPer[unit];
      return Object.entries({
        [`static Duration of${unitWord(unit)}(long)`]: (count: Long) => new Duration(nanosIn(count)),
        [`Duration plus${unitWord(unit)}(long)`]: ({ nanos }: Duration, count: Long) =>
          new Duration(nanos + nanosIn(count)),
        [`Duration minus${unitWord(unit)}(long)`]: ({ nanos }: Duration, count: Long) =>
          new Duration(nanos - nanosIn(count)),
        [`long to${unitWord(unit)}()`]: ({ nanos }: Duration) => longOf(nanos / nanosPer[unit]),
      });
    }),
    ...(Object.entries(partSizes) as [keyof typeof partSizes, bigint][]).map(([unit, size]) => [
      `int to${unitWord(unit)}Part()`,
      ({ nanos }: Duration) => Number((nanos / nanosPer[unit]) % size),
    ]),
  ]) as object),
}));

defineClass('Period', 'java.time.Period', { parents: ['TemporalAmount'], heldBy: Period }, () => ({
  'static Period between(LocalDate,LocalDate)': (from: Moment, to: Moment) => Period.between(from, to),
  'static Period of(int,int,int)': (years: number, months: number, days: number) => new Period(years, months, days),
  'static Period ofYears(int)': (years: number) => new Period(years),
  'static Period ofMonths(int)': (months: number) => new Period(0, months),
  'static Period ofWeeks(int)': (weeks: number) => new Period(0, 0, 7 * weeks),
  'static Period ofDays(int)': (days: number) => new Period(0, 0, days),
  'boolean isZero()': ({ years, months, days }: Period) => !(years || months || days),
  'boolean isNegative()': ({ years, months, days }: Period) => Math.min(years, months, days) < 0,
  'Period plusDays(long)': ({ years, months, days }: Period, more: Long) =>
    new Period(years, months, days + Number(more)),
  'int getYears()': ({ years }: Period) => years,
  'int getMonths()': ({ months }: Period) => months,
  'int getDays()': ({ days }: Period) => days,
  'long toTotalMonths()': ({ years, months }: Period) => 12 * years + months,
}));
