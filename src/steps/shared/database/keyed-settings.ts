import type { Table } from '../../../database/batch/table.js';
import { operandsOf, operators, type Operand, type Slot, type Condition } from '../../../database/batch/terms.js';
import type { ConnectionDefinition } from '../../../document/connection.js';
import {
  choice,
  connection,
  expanded,
  fieldName,
  flag,
  integer,
  list,
  required,
  text,
  usedIf,
  type ColumnField,
  type FieldFlow,
  type LayoutContext,
  type Setting,
  type TableColumns,
} from '../../../sdk/index.js';
import { mixedComparator } from '../../../values/compare.js';
import { converter } from '../../../values/convert.js';
import type { Field } from '../../../values/field.js';
import type { Column, Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';
import { MissingKeyError } from './row-errors.js';

/** Each step has injection keys of its own, given in the order of the parts. */
type Keys = (string | undefined)[];

interface TargetSettings {
  connection: Setting<ConnectionDefinition>;
  schema: Setting<string>;
  table: Setting<string>;
  commitSize: Setting<number>;
}

/** The table of Insert / update, Update and Delete. They differ only in the injection keys of its name. */
export const targetSettings = (schemaKey: string, tableKey: string): TargetSettings => ({
  connection: connection('connection', { label: 'Connection', inject: 'CONNECTIONNAME' }),
  schema: expanded('lookup/schema', { label: 'Target schema', inject: schemaKey, names: 'schema' }),
  table: required(expanded('lookup/table', { label: 'Target table', inject: tableKey, names: 'table' })),
  commitSize: integer('commit', {
    label: 'Commit size',
    default: 0,
    inject: 'COMMIT_SIZE',
    about: 'With 0, each write is committed.',
  }),
});

interface KeySetting {
  name: string;
  column: string;
  operator: (typeof operators)[number];
  secondName: string;
}

/** Of Kettle's steps, only Update and Insert / update have the comparator `= ~NULL`. */
export const keySettings = (
  [name, column, operator, secondName]: Keys = [],
  offersNullSafe = false,
): Setting<KeySetting[]> =>
  list(
    'lookup/key',
    {
      name: usedIf(
        ({ operator }: KeySetting) => !operator.startsWith('IS '),
        required(fieldName('name', { label: 'Stream field1', inject: name })),
      ),
      column: required(text('field', { label: 'Table field', inject: column, names: 'column' })),
      operator: choice(
        'condition',
        operators.filter((each) => offersNullSafe || each !== '= ~NULL'),
        { label: 'Comparator', inject: operator },
      ),
      secondName: usedIf(
        ({ operator }: KeySetting) => operator === 'BETWEEN',
        required(
          fieldName('name2', {
            label: 'Stream field2',
            inject: secondName,
            about: 'The upper end of the range, for BETWEEN.',
          }),
        ),
      ),
    },
    {
      label: 'The key(s) to look up the value(s)',
      getFields: { from: 'input', name: ['name', 'field'], sets: { condition: '=' } },
    },
  );

interface ValueSetting {
  column: string;
  name: string;
  updates?: boolean;
}

/** Without an injection key for `updates`, the step has no such setting and updates every column. */
export const valueSettings = ([column, name, updates]: Keys): Setting<ValueSetting[]> =>
  list(
    'lookup/value',
    {
      column: required(text('name', { label: 'Table field', inject: column, names: 'column' })),
      name: fieldName('rename', {
        label: 'Stream field',
        inject: name,
        about: 'If it is empty, the field with the name of the column is used.',
      }),
      ...(updates && { updates: flag('update', { label: 'Update', default: true, inject: updates }) }),
    },
    { label: 'Update fields', getFields: { from: 'input', name: ['name', 'rename'] } },
  );

/** The names of the fields that some keys are compared with. */
export const keyFields = (keys: readonly KeySetting[]): string[] =>
  keys.flatMap(({ name, secondName, operator }) => {
    if (operator.startsWith('IS ')) return [];
    return operator === 'BETWEEN' ? [name, secondName] : [name];
  });

export const keySlots = (key: KeySetting, input: Layout): Column[] => keyFields([key]).map((name) => input.find(name));

/** The flow of a step that writes `values`. A value that names no field takes the field that is named as its column. */
export const readsValueFields = ({ values }: { values: readonly { name: string; column: string }[] }): FieldFlow => ({
  reads: values.map(({ name, column }) => name || column),
});

export function keyConditions(table: Table, keys: readonly KeySetting[], input: Layout): Condition[] {
  if (!keys.length) throw new Error('The step has no keys to find rows by.');
  return keys.map((key) => table.condition(key.column, key.operator, ...keySlots(key, input.materialized())));
}

/** Pairs each column with its field. One that names no field goes with the field that is named as the column. */
export const columnFields = (items: readonly { name: string; column: string }[]): ColumnField[] =>
  items.map(({ name, column }) => ({ column, field: name || column }));

export const keyColumns = (keys: readonly KeySetting[]): ColumnField[] =>
  keys.flatMap((key) => ['', ...keyFields([key])].map((field) => ({ column: key.column, field })));

/** The columns of a step that finds rows by `keys`, and writes `values`. */
export const keyedColumns = ({ keys, values = [] }: { keys: KeySetting[]; values?: ValueSetting[] }): TableColumns => ({
  keys: keyColumns(keys),
  writes: columnFields(values),
});

/** Throws if the field of a value is missing from the input. */
export function findValueFields({ settings, input }: LayoutContext<{ values: ValueSetting[] }>): void {
  for (const { column, name } of settings.values) input.find(name || column);
}

export const valueOperands = (table: Table, values: readonly ValueSetting[], input: Layout): Operand[] =>
  values.map(({ column, name }) => table.operand(column, input.materialized().find(name || column)));

/**
 * Makes a test of whether a row differs from its match in any of `compared`, which are among the `looked` up values.
 * The row's value is converted to the column's type, or with `byStream`, the column's value to the row's type.
 */
export function differ(
  compared: readonly Operand[],
  looked: { values: readonly Operand[]; fields: readonly Field[] },
  byStream = false,
): (row: Row, found: Row) => boolean {
  const checks = compared.map((value) => {
    const { index, field } = value;
    const at = looked.values.indexOf(value);
    const compare = byStream ? mixedComparator(field, looked.fields[at]) : mixedComparator(looked.fields[at], field);
    return (row: Row, found: Row) => (byStream ? compare(row[index], found[at]) : compare(found[at], row[index])) !== 0;
  });
  return (row, found) => checks.some((check) => check(row, found));
}

/** Makes a function that predicts the match of a lookup of `fields`, if the table stores a row's values unchanged. */
export function asMatch(slots: readonly Slot[], fields: readonly Field[]): (row: Row) => Row {
  const readers = slots.map(({ index, field }, at) => {
    const convert = field.type === fields[at].type ? undefined : converter(field, fields[at]);
    return (row: Row) => (convert ? convert(row[index]) : row[index]);
  });
  return (row) => readers.map((read) => read(row));
}

export function missingKey(conditions: readonly Condition[], row: Row): MissingKeyError {
  const operands = operandsOf(conditions);
  const values = operands.map(({ binding, index }) => `[${binding.bind(row[index]).text}]`).join(', ');
  return new MissingKeyError(
    // These are Kettle's words, since files write them to tables and filter on them.
    `Entry to update with following key could not be found: ${values}`,
    operands.map(({ field }) => field.name).join(', '),
  );
}
