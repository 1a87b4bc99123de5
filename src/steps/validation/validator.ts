import {
  defineStep,
  flag,
  list,
  text,
  usedIf,
  type PureContext,
  type Rejection,
  type RowHandler,
  type SettingsOf,
} from '../../sdk/index.js';
import { materialized } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import type { Row } from '../../values/value.js';
import { allRows } from '../shared/lookup/info-rows.js';
import { checksOf, constantsOf, lengthsOf, validationSettings, type Values } from '../shared/validator/rules.js';

const settings = {
  reportsAll: flag('validate_all', {
    label: 'Report all errors, not only the first',
    about: 'A row is rejected once for each error.',
    inject: 'VALIDATE_ALL',
  }),
  joinsErrors: flag('concat_errors', {
    label: 'Output one row, concatenate errors with separator',
    inject: 'CONCATENATE_ERRORS',
  }),
  separator: usedIf(
    ({ joinsErrors }: { joinsErrors: boolean }) => joinsErrors,
    text('concat_separator', { label: 'Separator', inject: 'CONCATENATION_SEPARATOR' }),
  ),
  rules: list('validator_field', validationSettings, { label: 'Validations' }),
};

type Settings = SettingsOf<typeof settings>;

export default defineStep({
  type: 'Validator',
  name: 'Data validator',
  kind: 'transform',
  traits: ['ignores batches'],
  summary: 'Passes on the rows that pass its validations, and rejects the others.',
  differences: [
    'If several validations read their allowed values from the same step, each uses its own field. In Kettle, all use the field of the first.',
    'The default error descriptions are worded differently.',
  ],
  settings,
  flow: ({ rules }) => ({ decides: 'reads', reads: rules.flatMap(({ source }) => source?.name ?? []) }),
  keepsLazy: true,
  checkFields({ settings, info }) {
    for (const { source } of settings.rules) if (source) info(source.step).find(source.name);
  },
  start({ settings }) {
    // A limit or allowed value that cannot be read fails the step before any row moves.
    settings.rules.forEach(lengthsOf);
    for (const rule of settings.rules)
      constantsOf(rule, [rule.minimum, rule.maximum, ...rule.allowed.map(({ value }) => value)]);
  },
  stateless: (context) => (context.settings.rules.some(({ source }) => source) ? undefined : validator(context, [])),
  async create(context) {
    const rowsOf = new Map<string, Row[]>();
    const streamedValues: (Values | undefined)[] = [];
    for (const [i, { source }] of context.settings.rules.entries()) {
      if (!source) continue;
      const stream = context.step.stream(source.step);
      const rows = rowsOf.get(source.step) ?? (await allRows(stream));
      rowsOf.set(source.step, rows);
      const column = rows.length ? stream.layout.find(source.name) : context.input.find(context.settings.rules[i].name);
      streamedValues[i] = { field: materialized(column.field), values: rows.map(column.reader()) };
    }
    return { row: validator(context, streamedValues) };
  },
});

function validator(
  { settings, input, step }: PureContext<Settings, undefined>,
  streamedValues: (Values | undefined)[],
): RowHandler {
  const checks = settings.rules.flatMap((rule, i) => {
    const column = input.find(rule.name);
    const tested = materialized(column.field);
    const read = column.reader();
    const format = formatter(tested);
    return checksOf(rule, tested, streamedValues[i]).map(({ number, problem, fails }) => ({
      fails: (row: Row): boolean => fails(read(row)),
      describe: (row: Row): Rejection => ({
        fields: rule.name,
        code: rule.code || `KVD${String(number).padStart(3, '0')}`,
        description: rule.description || `Field "${rule.name}": the value [${format(read(row)) ?? ''}] ${problem}.`,
      }),
    }));
  });

  return (row) => {
    let errors: Rejection[] | undefined;
    for (const { fails, describe } of checks) {
      if (!fails(row)) continue;
      (errors ??= []).push(describe(row));
      if (!settings.reportsAll) break;
    }
    if (!errors) return row;
    for (const error of settings.joinsErrors ? [joinedErrors(errors, settings.separator)] : errors)
      step.reject(row, error);
    return undefined;
  };
}

function joinedErrors(errors: Rejection[], separator: string): Rejection {
  const all = (part: 'fields' | 'code' | 'description'): string => errors.map((error) => error[part]).join(separator);
  return { count: errors.length, fields: all('fields'), code: all('code'), description: all('description') };
}
