import type { Storage } from '../../io/spill/budget.js';
import type { Variables } from '../../project/variables.js';
import {
  choice,
  defineStep,
  expanded,
  fieldName,
  integer,
  labelled,
  list,
  newField,
  text,
  valueType,
  type SettingsOf,
} from '../../sdk/index.js';
import { converter } from '../../values/convert.js';
import { field, materialized, type Field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import { compatibleFormatter } from '../../values/java-text.js';
import { joined, picker, type Column } from '../../values/layout.js';
import { isDateType, isNumericType, ValueError, type Row, type Value } from '../../values/value.js';
import { declaredField } from '../shared/field-settings.js';
import { Fold } from '../shared/grouping/accumulators.js';
import { aggregates, nullReplacement, type Aggregate } from '../shared/grouping/aggregates.js';
import { changeDetector, columnsExcept, columnsNamed, groupFieldList, indexesOf } from '../shared/rows/columns.js';
import { storageOf } from '../shared/rows/storage.js';

/** Maps this step's aggregation types to those of the grouping steps. */
const CODES = {
  '-': 'LAST_INCL_NULL',
  SUM: 'SUM',
  AVERAGE: 'AVERAGE',
  MIN: 'MIN',
  MAX: 'MAX',
  COUNT_ALL: 'COUNT_ANY',
  CONCAT_COMMA: 'CONCAT_STRING',
} as const;

const targetSettings = {
  source: fieldName('field_name', { label: 'Value fieldname', inject: 'NAME' }),
  key: expanded('key_value', {
    label: 'Key value',
    about: 'The target field takes its value from the rows whose key field has this value.',
    inject: 'KEY_VALUE',
  }),
  name: newField('target_name', { label: 'Target fieldname', inject: 'TARGET_NAME' }),
  type: valueType('target_type', { label: 'Type', default: 'String', inject: 'TARGET_TYPE' }),
  mask: text('target_format', { label: 'Format', holds: 'mask', inject: 'TARGET_FORMAT' }),
  length: integer('target_length', { label: 'Length', inject: 'TARGET_LENGTH' }),
  precision: integer('target_precision', { label: 'Precision', inject: 'TARGET_PRECISION' }),
  decimal: text('target_decimal_symbol', { label: 'Decimal', inject: 'TARGET_DECIMAL' }),
  grouping: text('target_grouping_symbol', { label: 'Group', inject: 'TARGET_GROUP' }),
  currency: text('target_currency_symbol', { label: 'Currency', inject: 'TARGET_CURRENCY' }),
  nullIf: text('target_null_string', { label: 'Null if' }),
  aggregate: choice('target_aggregation_type', Object.keys(CODES) as (keyof typeof CODES)[], {
    label: 'Aggregation',
    about: 'How several values with the same key are combined. With `-`, the last one is kept.',
    otherwise: '-',
    inject: 'TARGET_AGGREGATION',
    injectedWords: {
      minimum: 'MIN',
      maximum: 'MAX',
      'number of values': 'COUNT_ALL',
      'concatenate strings separated by ,': 'CONCAT_COMMA',
    },
    choiceLabels: {
      '-': 'Last value',
      SUM: 'Sum',
      AVERAGE: 'Average',
      MIN: 'Minimum',
      MAX: 'Maximum',
      COUNT_ALL: 'Number of values',
      CONCAT_COMMA: 'Join with commas',
    },
  }),
};
type Target = SettingsOf<typeof targetSettings>;

/**
 * As in Kettle, text is read with the source field's mask, except that a date uses the target's mask. A number that
 * cannot be read in that way is read with the target's symbols.
 */
function targetConverter(source: Field, target: Field): (value: Value) => Value {
  if (source.type !== 'String') return converter(source, target);
  const convert = converter(isDateType(target.type) && target.mask ? { ...source, mask: target.mask } : source, target);
  if (!isNumericType(target.type) || !(target.decimal || target.grouping)) return convert;
  const bySymbols = converter(
    { ...target, type: 'String', mask: target.mask || '#,##0.###', trim: source.trim },
    target,
  );
  return (value) => {
    try {
      return convert(value);
    } catch (error) {
      if (error instanceof ValueError) return bySymbols(value);
      throw error;
    }
  };
}

function valueReader(column: Column, nullIf: string): (row: Row) => Value {
  const read = column.reader();
  if (!nullIf) return read;
  const format = formatter(materialized(column.field));
  const nullText = nullIf.toLowerCase();
  return (row) => {
    const value = read(row);
    return format(value)?.toLowerCase() === nullText ? null : value;
  };
}

/** Collects the value of one target field for the current group. */
interface Cell {
  add(row: Row): void;
  take(): Value;
}

/** As in Kettle, a null after the first value is listed as "null". */
const commaList = (): Fold =>
  new Fold((held, value) => (held === null ? value : `${held as string},${value as string}`));

/** The field in whose type the values are aggregated. A minimum is found among the source's values, but a sum is made in the target's type. */
function aggregatedField({ takes }: Aggregate, source: Field, result: Field): Field {
  if (takes === 'values') return source;
  if (takes !== 'amounts') return field(result.name, 'String');
  return isNumericType(result.type) ? result : field(result.name, 'Number');
}

function cellOf(target: Target, column: Column, storage: Storage, variables: Variables): Cell {
  const source = materialized(column.field);
  const result = declaredField(target);
  const aggregate = aggregates[CODES[target.aggregate]];
  const subject = aggregatedField(aggregate, source, result);

  const read = valueReader(column, target.nullIf);
  const toSubject = subject === source ? undefined : targetConverter(source, subject);
  const toResult = targetConverter('isCount' in aggregate ? field(result.name, 'Integer') : subject, result);
  const aggregator =
    target.aggregate === 'CONCAT_COMMA' ? commaList() : aggregate.create({ subject, argument: '', storage, variables });
  const nullResult = nullReplacement(result.type, variables);

  return {
    add: (row) => aggregator.add(0, toSubject ? toSubject(read(row)) : read(row)),
    take() {
      const value = toResult(aggregator.result(0)) ?? nullResult;
      aggregator.clear();
      return value;
    },
  };
}

export default defineStep({
  type: 'Denormaliser',
  name: 'Row denormaliser',
  kind: 'aggregate',
  traits: ['restarts with each batch', 'has lists replaced by injection'],
  summary:
    'Turns consecutive rows with the same group fields into one row, with a field for each value of a key field.',
  differences: [
    "Text that is a valid number only with the target's decimal and grouping symbols is read with those symbols. Kettle fails.",
    'MIN gives the minimum and MAX the maximum after a descending sort too. Kettle swaps them there.',
  ],
  settings: {
    keyField: fieldName('key_field', { label: 'The key field' }),
    groupFields: labelled('The fields that make up the grouping', groupFieldList()),
    targets: list('fields/field', targetSettings, {
      label: 'Target fields',
      getFields: {
        from: 'input',
        name: 'field_name',
        type: 'target_type',
        length: 'target_length',
        precision: 'target_precision',
        except: ['group/field', 'key_field'],
      },
    }),
  },
  flow: ({ keyField, targets }) => ({ drops: [keyField, ...targets.map(({ source }) => source)] }),
  keepsLazy: true,
  layout: ({ settings: { keyField, targets }, input }) =>
    input
      .without(keyField, ...targets.map(({ source }) => source))
      .add(...targets.map((target) => declaredField(target))),
  create({ settings: { keyField, groupFields, targets }, input, variables, step }) {
    const storage = storageOf(step);
    const key = input.find(keyField);
    const readKey = key.reader();
    const textOf = compatibleFormatter(materialized(key.field));

    const cellsByKey = new Map<string | null, Cell[]>();
    const cells = targets.map((target) => {
      const column = input.find(target.source);
      if (column.index === key.index) throw new ValueError(`The key field "${keyField}" cannot also give the values.`);
      const cell = cellOf(target, column, storage, variables);
      if (target.key) cellsByKey.set(target.key, [...(cellsByKey.get(target.key) ?? []), cell]);
      return cell;
    });

    const dropped = [keyField, ...targets.map(({ source }) => source)].map((name) => ({ name }));
    const pickKept = picker(indexesOf(columnsExcept(input, dropped)));
    const startsGroup = changeDetector(columnsNamed(input, groupFields));
    let last: Row | undefined;

    function endGroup(): void {
      if (!last) return;
      const values = cells.map((cell) => cell.take());
      step.put(joined(pickKept(last), values));
    }

    return {
      row(row) {
        if (startsGroup(row)) endGroup();
        cellsByKey.get(textOf(readKey(row)))?.forEach((cell) => cell.add(row));
        last = row;
      },
      end: endGroup,
    };
  },
});
