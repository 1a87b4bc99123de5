import { lookupIn, SEVERAL, type Found } from '../../database/batch/lookup.js';
import { Table } from '../../database/batch/table.js';
import type { Task } from '../../database/batch/task.js';
import { operandsOf, type Condition, type Slot } from '../../database/batch/terms.js';
import type { Database } from '../../database/database.js';
import { isRefusal } from '../../database/errors.js';
import { tuning } from '../../io/tuning.js';
import {
  connection,
  defineStep,
  expanded,
  flag,
  integer,
  list,
  newField,
  required,
  text,
  usedIf,
  usesTable,
  valueType,
  type SettingsOf,
  type StepContext,
} from '../../sdk/index.js';
import { startOfDay } from '../../values/calendar.js';
import { converter } from '../../values/convert.js';
import { field, materialized, retyped, type Field } from '../../values/field.js';
import { joined, type Column } from '../../values/layout.js';
import { platform } from '../../values/platform.js';
import { rowMaker } from '../../values/unroll.js';
import type { Row, Value } from '../../values/value.js';
import { zoneNamed } from '../../values/zone.js';
import { KeyCache, unlimitedCache, type MatchCache } from '../shared/database/key-cache.js';
import { columnFields, keyColumns, keyFields, keySettings, keySlots } from '../shared/database/keyed-settings.js';
import { loadTable } from '../shared/database/loaded-table.js';
import { rejectRow } from '../shared/database/row-errors.js';
import { tableWork } from '../shared/database/table-work.js';
import { errorHopDifference, fractionsDifference } from '../shared/database/differences.js';

const schema = {
  connection: connection('connection', { label: 'Connection' }),
  schema: expanded('lookup/schema', { label: 'Lookup schema', names: 'schema' }),
  table: required(expanded('lookup/table', { label: 'Lookup table', names: 'table' })),
  keys: keySettings(),
  values: list(
    'lookup/value',
    {
      column: required(text('name', { label: 'Field', names: 'column' })),
      name: newField('rename', { label: 'New name' }),
      byDefault: text('default', { label: 'Default', about: 'The value for a row that has no match.' }),
      type: valueType('type', {
        label: 'Type',
        about: 'If the column has another type, the field gets the type of the column.',
      }),
    },
    { label: 'Values to return from the lookup table', getFields: { from: 'table', name: 'name', type: 'type' } },
  ),
  orderBy: text('lookup/orderby', { label: 'Order by' }),
  failsOnSeveral: flag('lookup/fail_on_multiple', { label: 'Fail on multiple results' }),
  dropsUnmatched: flag('lookup/eat_row_on_failure', { label: 'Do not pass the row if the lookup fails' }),
  caches: flag('cache', { label: 'Enable cache' }),
  cacheSize: usedIf(
    ({ caches }: { caches: boolean }) => caches,
    integer('cache_size', { label: 'Cache size in rows (0=cache everything)', default: 0 }),
  ),
  loadsAll: usedIf(
    ({ caches }: { caches: boolean }) => caches,
    flag('cache_load_all', {
      label: 'Load all data from table',
      about: 'Keys must then match exactly. The collation of the database is not used.',
    }),
  ),
};

type Context = StepContext<SettingsOf<typeof schema>, Database>;

const DATE_ONLY_MASK = /^(yyyy[-/]?MM[-/]?dd|MM[-/]dd[-/]yy(yy)?|dd[-/]MM[-/]yyyy)$/;

/**
 * Gives the conditions, and a function that makes the row on which they work. That row holds only the keys, each in the
 * type of its column.
 */
async function keysOf(
  table: Table,
  { settings, input }: Context,
): Promise<{ conditions: Condition[]; probe: (row: Row) => Row }> {
  const { fields } = await lookupIn(
    table,
    settings.keys.map(({ column }) => column),
    [],
  );
  const readers: ((row: Row) => Value)[] = [];
  const converted = (column: Column, { type }: Field, isUpperEnd: boolean): Slot => {
    const given = materialized(column.field);
    const read = column.reader();
    const wanted = retyped(given, type);
    const convert = given.type === type ? (value: Value) => value : converter(given, wanted);
    const isDateOnly = given.type === 'Date' && /Date|Timestamp/.test(type) && DATE_ONLY_MASK.test(given.mask);
    const zone = isDateOnly && !isUpperEnd && zoneNamed();
    readers.push((row) => {
      const value = read(row);
      return zone && value !== null ? startOfDay(value as number, zone) : convert(value);
    });
    return { index: readers.length - 1, field: wanted };
  };
  const conditions = settings.keys.map((key, i) =>
    table.condition(
      key.column,
      key.operator,
      ...keySlots(key, input).map((column, end) => converted(column, fields[i], end > 0)),
    ),
  );
  return { conditions, probe: rowMaker(readers) };
}

/** Sets up the cache, and the `input` counter, which counts the matches that come from the database. */
async function caching(
  table: Table,
  conditions: Condition[],
  { settings, step }: Context,
): Promise<Pick<Task, 'fromCache' | 'allFromCache' | 'isCacheFinal' | 'onLookup'>> {
  const { caches, loadsAll, values, orderBy } = settings;
  if (caches && loadsAll) {
    const { size, find } = await loadTable(
      table,
      values.map(({ column }) => column),
      conditions,
      orderBy,
    );
    step.counters.input += size;
    // As in Kettle, the table is loaded and counted also where LIKE leaves every look-up to the database.
    if (conditions.every(({ operator }) => operator !== 'LIKE')) return { fromCache: find, isCacheFinal: true };
  }
  const isCached = caches && conditions.every(({ operator }) => operator === '=' || operator === 'IS NULL');
  const keys = operandsOf(conditions);
  const hasLimit = settings.cacheSize > 0;
  let cache: MatchCache | undefined;
  if (isCached)
    cache = hasLimit ? new KeyCache<Found>(keys, settings.cacheSize) : unlimitedCache(keys, values.length, step);
  const remembersMisses = !settings.dropsUnmatched && !step.hasErrorHop;
  return {
    fromCache: cache && ((probe) => cache.get(probe)),
    allFromCache: cache?.getAll,
    isCacheFinal: !hasLimit,
    onLookup(probe, found) {
      if (found === SEVERAL || cache?.get(probe) !== undefined) return;
      if (found) step.counters.input++;
      if (found || remembersMisses) cache?.set(probe, found);
    },
  };
}

const declaredFields = ({ values }: Context['settings']): Field[] =>
  values.map(({ column, name, type }) => field(name || column, type === 'None' ? 'String' : type));

/** If a column does not have the declared type, the field also gets the column's length and precision. */
function returnedFields(settings: Context['settings'], stored: readonly Field[]): Field[] {
  const keepsTypes = platform.isOn('KETTLE_COMPATIBILITY_DB_LOOKUP_USE_FIELDS_RETURN_TYPE_CHOSEN_IN_UI');
  return declaredFields(settings).map((each, i) =>
    keepsTypes || stored[i].type === settings.values[i].type ? each : { ...stored[i], name: each.name, origin: '' },
  );
}

/** Gives the server's error instead if a column to return is missing, and the rows can go down an error hop. */
async function lookupTask(context: Context): Promise<Task | { refusal: unknown }> {
  const { settings, input, started: database, step } = context;
  const table = await Table.open(database, settings.schema, settings.table);
  const { conditions, probe } = await keysOf(table, context);
  const columns = settings.values.map(({ column }) => column);
  const lookup = await lookupIn(table, columns, conditions, {
    orderBy: settings.orderBy,
    countsMatches: settings.failsOnSeveral,
  }).catch((refusal: unknown) => {
    if (!step.hasErrorHop || !isRefusal(refusal) || (settings.caches && settings.loadsAll)) throw refusal;
    return { refusal };
  });
  if ('refusal' in lookup) return lookup;
  const fields = returnedFields(settings, database.format(lookup.columns, true).fields);
  step.announce(input.add(...fields));
  const converters = fields.map((each, i) =>
    each.type === lookup.fields[i].type ? undefined : converter(lookup.fields[i], each),
  );
  const defaults = settings.values.map(({ byDefault }, i) =>
    converter(field(fields[i].name, 'String'), fields[i])(byDefault || null),
  );

  function finish(row: Row, values: Row): void {
    step.put(joined(row, values, fields.length));
  }
  function finishUnmatched(row: Row): void {
    if (settings.dropsUnmatched) return;
    if (step.hasErrorHop) step.reject(row, { description: 'No lookup found', code: 'DBL001' });
    else finish(row, defaults);
  }
  const unmatched = { writes: [], finish: finishUnmatched };
  const converts = converters.some(Boolean);
  return {
    lookup,
    probe,
    ...(await caching(table, conditions, context)),
    decide(_, found) {
      if (found === SEVERAL) throw new Error('The key matches more than one row of the table.');
      if (!found) return unmatched;
      const values = converts ? converters.map((convert, i) => (convert ? convert(found[i]) : found[i])) : found;
      return { writes: unmatched.writes, values, finish };
    },
    writes: [],
    identify: 'unrelated',
  };
}

export default defineStep({
  type: 'DBLookup',
  name: 'Database lookup',
  kind: 'transform',
  traits: ['ignores batches', 'has independent copies'],
  summary: "Adds values from a table's row that matches each row's keys.",
  differences: [
    errorHopDifference,
    fractionsDifference,
    'A Date whose mask has no time can be looked up in a Timestamp column. Kettle crashes.',
  ],
  settings: schema,
  effects(settings) {
    const searchedBy = settings.caches && settings.loadsAll ? [] : undefined;
    const returns = columnFields(settings.values);
    return [
      usesTable('read', settings, { keys: keyColumns(settings.keys), returns, searchedBy, orderBy: settings.orderBy }),
    ];
  },
  flow: ({ keys, values, dropsUnmatched }) => ({
    decides: dropsUnmatched ? 'reads' : [],
    makes: values.map(({ name, column }) => ({ name: name || column, from: keyFields(keys) })),
  }),
  keepsLazy: true,
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: () => undefined,
  async expectedLayout({ settings, input, describer }) {
    const stored = await describer?.columns(
      settings,
      settings.values.map(({ column }) => column),
    );
    return stored && input.add(...returnedFields(settings, stored));
  },
  async create(context) {
    const { settings, input, started: database, step } = context;
    const fail = (row: Row, error: unknown): void => rejectRow(step, row, error, 'DBLOOKUPD001');
    const task = (await step.input.hasRows()) ? await lookupTask(context) : { refusal: undefined };
    if ('refusal' in task) {
      step.announce(input.add(...declaredFields(settings)));
      return { row: (row) => fail(row, task.refusal) };
    }
    return tableWork(step, database, {
      commitSize: 0,
      batchRows: tuning.lookupBatchRows,
      fail,
      batch: (rows, perform) => perform(task, rows),
    });
  },
});
