import type { Storage } from '../../../io/spill/budget.js';
import type { Variables } from '../../../project/variables.js';
import { comparator, type Comparator } from '../../../values/compare.js';
import { converter, isNull } from '../../../values/convert.js';
import { Decimal } from '../../../values/decimal.js';
import { materialized, type Field } from '../../../values/field.js';
import { isYes } from '../../../values/platform.js';
import { isDateType, type Value, type ValueType } from '../../../values/value.js';
import { Count, Fold, NumberFold, type Aggregator } from './accumulators.js';
import { average, concatenation, countDistinct, ranked, standardDeviation, sum } from './aggregators.js';

export interface AggregateContext {
  /** The field of the values that the aggregator is given. */
  subject: Field;
  /** A separator or a percentile. */
  argument: string;
  storage: Storage;
  variables: Variables;
  /** Follows Memory group by, which skips empty strings, and gives 0 distinct values where Group by gives null. */
  inMemory?: boolean;
}

export interface Aggregate {
  /** The form in which it takes the subject's values: unchanged, as numbers of the subject's type, as Numbers, or as text. */
  takes: 'values' | 'amounts' | 'Number' | 'String';
  /** Whether its result is an Integer, whatever type it takes. */
  isCount?: boolean;
  create(context: AggregateContext): Aggregator;
}

const isHeldAsNumber = (type: ValueType): boolean => type === 'Integer' || type === 'Number' || isDateType(type);

const isOn = (variables: Variables, name: string): boolean => isYes(variables.get(name) ?? '');

const skipTest = ({ inMemory }: AggregateContext): ((value: Value) => boolean) =>
  inMemory ? isNull : (value) => value === null;

const extreme = (which: 'min' | 'max', subject: Field, next: (held: Value, value: Value) => Value): Aggregator =>
  isHeldAsNumber(subject.type) && !subject.lazy ? new NumberFold(which, next) : new Fold(next);

function ascending(subject: Field): Comparator {
  const compare = comparator({ ...subject, descending: false });
  if (!subject.lazy) return compare;
  const convert = converter(subject.lazy, materialized(subject));
  return (a, b) => compare(convert(a), convert(b));
}

function minimum(context: AggregateContext): Aggregator {
  const compare = ascending(context.subject);
  const skips = isOn(context.variables, 'KETTLE_AGGREGATION_MIN_NULL_IS_VALUED') ? () => false : skipTest(context);
  return extreme('min', context.subject, (held, value) =>
    !skips(value) && (skips(held) || compare(value, held) < 0) ? value : held,
  );
}

function maximum({ subject }: AggregateContext): Aggregator {
  const compare = ascending(subject);
  return extreme('max', subject, (held, value) => (compare(value, held) > 0 ? value : held));
}

function firstValue(context: AggregateContext): Aggregator {
  const skips = skipTest(context);
  return new Fold((held, value) => (held === null && !skips(value) ? value : held));
}

function lastValue(context: AggregateContext): Aggregator {
  const skips = skipTest(context);
  return new Fold((held, value) => (skips(value) ? held : value));
}

function percentile({ argument, storage }: AggregateContext, method: 'interpolated' | 'nearest'): Aggregator {
  const share = Number(argument) / 100;
  if (!(share > 0 && share <= 1))
    throw new Error(`The percentile "${argument}" is not a number above 0 and up to 100.`);
  if (method === 'nearest') return ranked((count) => Math.ceil(share * count), storage, null);
  return ranked((count) => share * (count + 1), storage, NaN);
}

/** The aggregates of the grouping steps, by Kettle's codes. */
export const aggregates = {
  SUM: { takes: 'amounts', create: ({ subject }) => sum(subject.type) },
  AVERAGE: { takes: 'amounts', create: ({ subject }) => average(subject.type) },
  MIN: { takes: 'values', create: minimum },
  MAX: { takes: 'values', create: maximum },
  FIRST: { takes: 'values', create: firstValue },
  LAST: { takes: 'values', create: lastValue },
  FIRST_INCL_NULL: { takes: 'values', create: () => new Fold((held) => held) },
  LAST_INCL_NULL: { takes: 'values', create: () => new Fold((_, value) => value) },
  COUNT_ALL: { takes: 'values', isCount: true, create: () => new Count(false) },
  COUNT_ANY: { takes: 'values', isCount: true, create: () => new Count(true) },
  COUNT_DISTINCT: {
    takes: 'values',
    isCount: true,
    create: ({ subject, storage, inMemory }) => countDistinct(subject, storage, inMemory ? 0 : null),
  },
  CONCAT_COMMA: { takes: 'String', create: () => concatenation(', ') },
  CONCAT_STRING: { takes: 'String', create: ({ argument }) => concatenation(argument) },
  MEDIAN: { takes: 'Number', create: (context) => percentile({ ...context, argument: '50' }, 'interpolated') },
  PERCENTILE: { takes: 'Number', create: (context) => percentile(context, 'interpolated') },
  PERCENTILE_NEAREST_RANK: { takes: 'Number', create: (context) => percentile(context, 'nearest') },
  STD_DEV: { takes: 'Number', create: () => standardDeviation(false) },
  STD_DEV_SAMPLE: { takes: 'Number', create: () => standardDeviation(true) },
} satisfies Record<string, Aggregate>;

export type AggregateCode = keyof typeof aggregates;

const zeros: Partial<Record<ValueType, Value>> = { Integer: 0, Number: 0, BigNumber: Decimal.zero, String: '' };

export const nullsAreZero = (variables: Variables): boolean => isOn(variables, 'KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO');

/** The value to output in place of a null result. */
export const nullReplacement = (type: ValueType, variables: Variables): Value =>
  nullsAreZero(variables) ? (zeros[type] ?? null) : null;
