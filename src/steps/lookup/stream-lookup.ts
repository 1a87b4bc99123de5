import { denseFinder, densePrefetcher, DenseRowsBuilder } from '../../io/spill/dense-rows.js';
import { keyWriter } from '../../io/spill/key-bytes.js';
import { KeyTable } from '../../io/spill/key-table.js';
import { keyOf, type KeyWriter } from '../../io/spill/records.js';
import { RowMap } from '../../io/spill/row-map.js';
import {
  defineStep,
  fieldName,
  flag,
  infoStep,
  list,
  required,
  text,
  valueType,
  type RowHandler,
  type SettingsOf,
} from '../../sdk/index.js';
import { converter } from '../../values/convert.js';
import { field, materialized, type Field } from '../../values/field.js';
import { compatibleFormatter } from '../../values/java-text.js';
import { joined, type Column, type Layout } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { rowMaker } from '../../values/unroll.js';
import { ValueError, type Row, type Value } from '../../values/value.js';
import { inputNames } from '../shared/get-fields.js';
import { lookupDefault } from '../shared/lookup/default-value.js';
import { asHashKey, columnsNamed, columnsOf, isOneInteger, rawReader } from '../shared/rows/columns.js';
import { spillTuning, storageOf } from '../shared/rows/storage.js';

const settings = {
  from: required(infoStep('from', { label: 'Lookup step' })),
  keys: list(
    'lookup/key',
    {
      name: fieldName('name', { label: 'Field', inject: 'KEY_STREAM' }),
      lookupName: text('field', { label: 'LookupField', inject: 'KEY_LOOKUP', names: 'field', of: 'from' }),
    },
    { label: 'The key(s) to look up the value(s)', getFields: { from: 'input', name: ['name', 'field'] } },
  ),
  values: list(
    'lookup/value',
    {
      name: text('name', { label: 'Field', inject: 'RETRIEVE_VALUE', names: 'field', of: 'from' }),
      rename: text('rename', { label: 'New name', inject: 'RETRIEVE_VALUE_NAME', names: 'new field' }),
      default: text('default', {
        label: 'Default',
        about: 'The value to use when no lookup row matches.',
        inject: 'RETRIEVE_VALUE_DEFAULT',
      }),
      type: valueType('type', {
        label: 'Type',
        about: 'The type of the default. If the lookup step has no rows, it is also the type of the new field.',
        default: 'String',
        inject: 'RETRIEVE_DEFAULT_TYPE',
      }),
    },
    { label: 'Specify the fields to retrieve', getFields: { ...inputNames, of: 'from', type: 'type' } },
  ),
  preservesMemory: flag('preserve_memory', {
    label: 'Preserve memory (costs CPU)',
    about: 'Unless `sorted_list` is on too, an empty key then does not match a null.',
    inject: 'PRESERVE_MEMORY',
  }),
  usesSortedList: flag('sorted_list', {
    label: 'Use sorted list (i.s.o. hashtable)',
    about:
      'Together with `preserve_memory`, keys are compared in the way that the lookup rows were sorted, which may ignore case.',
    inject: 'SORTED_LIST',
  }),
  usesIntegerPairs: spillTuning('integer_pair', 'Key and value are exactly one integer field', 'INTEGER_PAIR'),
};
type Settings = SettingsOf<typeof settings>;

/** A retrieved field stays lazy unless a default may replace its value. If there are no lookup rows, it has the default's type. */
function valueField(value: Settings['values'][number], lookup: Layout | undefined): Field {
  const source = lookup ? lookup.find(value.name).field : field('', value.type);
  const hasDefault = value.default || value.type === 'Boolean';
  return { ...(hasDefault ? materialized(source) : source), name: value.rename || value.name };
}

/** The key columns of the main input. With only a lookup step, there are no rows and so no keys. */
const mainKeys = (input: Layout, { keys }: Settings): Column[] => (input.size ? columnsNamed(input, keys) : []);

/** Writes the columns as a key, converted to the types of the lookup stream's key fields. */
function convertedKeyWriter(columns: readonly Column[], keyFields: readonly Field[]): KeyWriter {
  const writers = keyFields.map(keyWriter);
  const readers = columns.map((column, i) => {
    const read = column.reader();
    const from = materialized(column.field);
    const to = keyFields[i];
    if (from.type === to.type) return read;
    const convert = to.type === 'String' ? compatibleFormatter(from) : converter(from, to);
    return (row: Row): Value => convert(read(row));
  });
  return (row, out) => {
    for (let i = 0; i < writers.length; i++) writers[i](readers[i](row), out);
  };
}

function lookupHandler(find: (row: Row) => Row | undefined, { values }: Settings, output: Layout): RowHandler {
  let defaults: Row | undefined;
  // A default that does not suit its field is an error only once it is needed.
  const defaultRow = (): Row => (defaults ??= defaultsOf(values, output));
  return (row) => joined(row, find(row) ?? defaultRow());
}

export default defineStep({
  type: 'StreamLookup',
  name: 'Stream lookup',
  kind: 'transform',
  traits: ['ignores batches'],
  summary:
    'Adds fields from the row of another stream that has the same keys. If several rows match, the last one is used.',
  differences: [
    'A Date or Timestamp default is accepted in any common format.',
    'A default whose type differs from that of its field is converted. Kettle fails in a later step.',
    'A key of another type is converted if the lookup key is a Timestamp. Kettle fails.',
    '`integer_pair` works with keys and values of any type. Kettle fails unless there is one Integer key and one Integer value.',
  ],
  settings,
  flow: ({ from: step, keys, values }) => ({
    reads: [...keys.map(({ lookupName }) => lookupName), ...namesOf(values)],
    makes: values.map(({ name, rename }) => ({ name: rename || name, from: [name], step })),
    chooses: keys.flatMap(({ name, lookupName }) => [name, lookupName]),
    decides: [],
  }),
  keepsLazy: true,
  checkFields({ settings, output }) {
    defaultsOf(settings.values, output);
  },
  // The formats and types of the new fields depend on whether any lookup row comes.
  layout: ({ settings, input }) => (settings.values.length ? undefined : input),
  expectedLayout: ({ settings, input, info }) =>
    input.add(...settings.values.map((value) => valueField(value, info(settings.from)))),
  start: (): { spilled?: RowMap } => ({}),
  async prepare({ settings, input, started, step }) {
    const stream = step.stream(settings.from);
    const lookup = (await stream.hasRows()) ? stream.layout : undefined;
    const added = settings.values.map((value) => ({ ...valueField(value, lookup), origin: step.name }));
    step.announce(input.add(...added));
    if (!lookup) return { keyFields: [], table: new RowMap(storageOf(step), convertedKeyWriter([], [])).shared };

    const keys = settings.keys.map(({ lookupName }) => lookup.find(lookupName));
    const followsSort = settings.preservesMemory && settings.usesSortedList;
    const keyFields = keys
      .map((key) => materialized(key.field))
      .map((key) => (followsSort ? key : { ...asHashKey(key), emptyCounts: settings.preservesMemory }));
    const readers = columnsNamed(lookup, settings.values).map((column, i) =>
      added[i].lazy ? rawReader(column) : column.reader(),
    );

    const storage = storageOf(step);
    const map = new RowMap(storage, keyOf(columnsOf(keyFields)), new KeyTable(true));
    const keysOf = rowMaker(keys.map((key) => key.reader()));
    const valuesOf = rowMaker(readers);

    // Integer keys that lie close together index an array, which is faster. Otherwise the rows move to the map.
    const mayBeDense = isOneInteger(keys) && isOneInteger(mainKeys(input, settings));
    let builder = mayBeDense ? new DenseRowsBuilder(storage.claim()) : undefined;
    const moveToMap = (): void => builder?.drain((key, values) => map.set([key], values));
    for await (const rows of stream) {
      for (const row of rows) {
        const key = keysOf(row);
        const values = valuesOf(row);
        if (builder?.add(key[0], values)) continue;
        moveToMap();
        builder = undefined;
        map.set(key, values);
      }
    }
    if (!keys.length) throw new ValueError('No keys are given to look up.');

    const dense = builder?.build();
    if (!dense) moveToMap();
    started.spilled = map;
    return { keyFields, table: map.shared, dense };
  },
  stateless({ settings, input, output, plan: { keyFields, table, dense } }) {
    // A map that has spilled to disk cannot be shared with other threads.
    if (!table) return undefined;
    const keys = mainKeys(input, settings).slice(0, keyFields.length);
    if (!dense) {
      const map = RowMap.reading(table, convertedKeyWriter(keys, keyFields));
      return lookupHandler((row) => map.get(row), settings, output);
    }

    const readKey = keys[0].reader();
    const find = denseFinder(dense);
    const lookAhead = keys[0].field.lazy ? undefined : densePrefetcher(dense, keys[0].index);
    return Object.assign(
      lookupHandler((row) => find(readKey(row)), settings, output),
      { lookAhead },
    );
  },
  create({ settings, input, output, plan, started: { spilled } }) {
    const writeKey = convertedKeyWriter(mainKeys(input, settings), plan.keyFields);
    return { row: lookupHandler((row) => spilled?.get(row, writeKey), settings, output) };
  },
});

function defaultsOf(values: Settings['values'], output: Layout): Row {
  const fields = output.fields.slice(output.size - values.length);
  return values.map((value, i) => lookupDefault(value.default, value.type, fields[i]));
}
