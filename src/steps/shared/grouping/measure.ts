import { choice, expanded, fieldName, list, newField, text, usedIf, type Setting } from '../../../sdk/index.js';
import type { Storage } from '../../../io/spill/budget.js';
import type { Variables } from '../../../project/variables.js';
import { field, materialized, type Field } from '../../../values/field.js';
import type { Layout } from '../../../values/layout.js';
import { isYes } from '../../../values/platform.js';
import { isNumericType, type Row, type Value, type ValueType } from '../../../values/value.js';
import { yesAndNo, yesOrNo } from '../field-settings.js';
import { aggregates, nullReplacement, type Aggregate, type AggregateCode } from './aggregates.js';
import type { Aggregator } from './accumulators.js';

/** One line of a grouping step's aggregates. */
export interface AggregateLine<Code = AggregateCode> {
  name: string;
  subject: string;
  code: Code;
  argument: string;
}

export const aggregateCodes = Object.keys(aggregates) as AggregateCode[];

const aggregateLabels = {
  SUM: 'Sum',
  AVERAGE: 'Average',
  MIN: 'Minimum',
  MAX: 'Maximum',
  FIRST: 'First value that is not null',
  LAST: 'Last value that is not null',
  FIRST_INCL_NULL: 'First value',
  LAST_INCL_NULL: 'Last value',
  COUNT_ALL: 'Number of values',
  COUNT_ANY: 'Number of rows',
  COUNT_DISTINCT: 'Number of distinct values',
  CONCAT_COMMA: 'Join with commas',
  CONCAT_STRING: 'Join with a separator',
  MEDIAN: 'Median',
  PERCENTILE: 'Percentile, interpolated',
  PERCENTILE_NEAREST_RANK: 'Percentile, by nearest rank',
  STD_DEV: 'Standard deviation of a population',
  STD_DEV_SAMPLE: 'Standard deviation of a sample',
  CUM_SUM: 'Cumulative sum',
  CUM_AVG: 'Cumulative average',
};

export const aggregateLines = <Code extends string>(
  codes: readonly Code[],
  inject: Record<keyof AggregateLine, string>,
  injectedWords: Record<string, NoInfer<Code>>,
  /** Those that Kettle's step has, if that is not all. */
  suggestions?: readonly string[],
): Setting<AggregateLine<Code>[]> =>
  list(
    'fields/field',
    {
      name: newField('aggregate', { label: 'Name', inject: inject.name }),
      subject: usedIf(
        ({ code }: { code: string }) => code !== 'COUNT_ANY',
        fieldName('subject', { label: 'Subject', inject: inject.subject }),
      ),
      code: choice('type', codes, {
        label: 'Type',
        inject: inject.code,
        injectedWords,
        suggestions,
        choiceLabels: aggregateLabels,
      }),
      argument: expanded('valuefield', {
        label: 'Value',
        about: 'The separator of a concatenation, or the percentile to find.',
        inject: inject.argument,
      }),
    },
    { label: 'Aggregates', getFields: { from: 'input', name: ['aggregate', 'subject'], except: ['group/field'] } },
  );

export const giveBackRow = (inject: string): Setting<string> =>
  text('give_back_row', {
    label: 'Always give back a result row',
    about: 'Gives one row even if the input is empty. If the tag is missing, this is on when any aggregate is a count.',
    expects: yesOrNo,
    inject,
    ...yesAndNo,
  });

export const givesRowIfEmpty = (setting: string, lines: readonly AggregateLine<string>[]): boolean =>
  setting ? isYes(setting) : lines.some(({ code }) => code.startsWith('COUNT_'));

function takenTypeOf({ takes }: Aggregate, subjectType: ValueType, sumsNumbers: boolean): ValueType {
  if (takes === 'values') return subjectType;
  if (takes !== 'amounts') return takes;
  return isNumericType(subjectType) && !sumsNumbers ? subjectType : 'Number';
}

/** An aggregate line, bound to its subject field in the input layout. */
export class Measure {
  readonly aggregate: Aggregate;
  /** The input field. A count of rows has none. */
  readonly source: Field | undefined;
  /** The type of the values that the aggregator gets. */
  readonly takenType: ValueType;
  readonly read: (row: Row) => Value;
  /** The subject's index in a row, if `read` gives the value there without any conversion. */
  readonly directIndex: number | undefined;

  /**
   * With `sumsNumbers`, sums and averages are Numbers whatever the subject's type. With `keepsLazy`, an aggregate that
   * picks one of a lazy field's values gives that value unconverted.
   */
  constructor(
    readonly line: AggregateLine,
    input: Layout,
    { sumsNumbers = false, keepsLazy = false } = {},
  ) {
    this.aggregate = aggregates[line.code];
    const { takes } = this.aggregate;
    const column = line.code === 'COUNT_ANY' ? undefined : input.find(line.subject);
    const picksValue = takes === 'values' && !this.aggregate.isCount;
    this.source = column && (keepsLazy && picksValue ? column.field : materialized(column.field));
    const type = column?.field.type ?? 'None';
    this.takenType = takenTypeOf(this.aggregate, type, sumsNumbers);

    const needsNoConversion = this.takenType === type && takes !== 'String';
    this.directIndex = needsNoConversion && !column?.field.lazy ? column?.index : undefined;
    if (!column) this.read = () => null;
    else if (this.source?.lazy) this.read = (row) => row[column.index];
    else this.read = needsNoConversion ? column.reader() : column.readerAs(this.takenType);
  }

  get resultType(): ValueType {
    return this.aggregate.isCount ? 'Integer' : this.takenType;
  }

  /** The result's field. With `isLikeSubject` it has all the subject's metadata, and otherwise only its length and precision. */
  resultField(isLikeSubject: boolean): Field {
    const { source, resultType } = this;
    const { name } = this.line;
    if (this.aggregate.isCount || !source) return field(name, 'Integer');
    if (isLikeSubject) return { ...source, name };
    return field(name, resultType, { length: source.length, precision: source.precision });
  }

  createAggregator(storage: Storage, variables: Variables, inMemory = false): Aggregator {
    const subject = this.source?.type === this.takenType ? this.source : field(this.line.subject, this.takenType);
    return this.aggregate.create({ subject, argument: this.line.argument, storage, variables, inMemory });
  }

  /** The value to output in place of a null result. */
  nullResult(variables: Variables): Value {
    return this.resultType === 'String' && this.aggregate.takes === 'String'
      ? ''
      : nullReplacement(this.resultType, variables);
  }
}
