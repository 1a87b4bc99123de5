import {
  defineStep,
  flag,
  list,
  text,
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
  joinsFaults: flag('concat_errors', {
    label: 'Output one row, concatenate errors with separator',
    inject: 'CONCATENATE_ERRORS',
  }),
  separator: text('concat_separator', { label: 'Separator', inject: 'CONCATENATION_SEPARATOR' }),
  rules: list('validator_field', validationSettings, { label: 'Validations' }),
};

type Settings = SettingsOf<typeof settings>;

export default defineStep({
  type: 'Validator',
  name: 'Data validator',
  kind: 'transform',
  summary: 'Passes on the rows that keep some rules, and rejects the others.',
  differences: [
    'Rules that take their allowed values from one step each use their own field of it; in Kettle all use the first one.',
    'The default descriptions of faults are worded differently.',
  ],
  settings,
  flow: ({ rules }) => ({ reads: rules.flatMap(({ source }) => source?.name ?? []) }),
  keepsLazy: true,
  pureUpTo: 'create',
  checkFields({ settings, info }) {
    for (const { source } of settings.rules) if (source) info(source.step).find(source.name);
  },
  start({ settings }) {
    settings.rules.forEach(lengthsOf);
    for (const rule of settings.rules)
      constantsOf(rule, [rule.minimum, rule.maximum, ...rule.allowed.map(({ value }) => value)]);
  },
  stateless: (context) => (context.settings.rules.some(({ source }) => source) ? undefined : validator(context, [])),
  async create(context) {
    const rowsOf = new Map<string, Row[]>();
    const sourced: (Values | undefined)[] = [];
    for (const [i, { source }] of context.settings.rules.entries()) {
      if (!source) continue;
      const stream = context.step.stream(source.step);
      const rows = rowsOf.get(source.step) ?? (await allRows(stream));
      rowsOf.set(source.step, rows);
      const column = rows.length ? stream.layout.find(source.name) : context.input.find(context.settings.rules[i].name);
      sourced[i] = { field: materialized(column.field), values: rows.map(column.reader()) };
    }
    return { row: validator(context, sourced) };
  },
});

function validator(
  { settings, input, step }: PureContext<Settings, undefined>,
  sourced: (Values | undefined)[],
): RowHandler {
  const checks = settings.rules.flatMap((rule, i) => {
    const column = input.find(rule.name);
    const tested = materialized(column.field);
    const [read, format] = [column.reader(), formatter(tested)];
    return checksOf(rule, tested, sourced[i]).map(({ number, fault, fails }) => ({
      fails: (row: Row): boolean => fails(read(row)),
      describe: (row: Row): Rejection => ({
        fields: rule.name,
        code: rule.code || `KVD${String(number).padStart(3, '0')}`,
        description: rule.description || `Field "${rule.name}": the value [${format(read(row)) ?? ''}] ${fault}.`,
      }),
    }));
  });
  return (row) => {
    let faults: Rejection[] | undefined;
    for (const { fails, describe } of checks) {
      if (!fails(row)) continue;
      (faults ??= []).push(describe(row));
      if (!settings.reportsAll) break;
    }
    if (!faults) return row;
    for (const fault of settings.joinsFaults ? [joined(faults, settings.separator)] : faults) step.reject(row, fault);
    return undefined;
  };
}

function joined(faults: Rejection[], separator: string): Rejection {
  const all = (part: 'fields' | 'code' | 'description'): string => faults.map((fault) => fault[part]).join(separator);
  return { count: faults.length, fields: all('fields'), code: all('code'), description: all('description') };
}
