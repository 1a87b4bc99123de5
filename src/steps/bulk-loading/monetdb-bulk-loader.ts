import { connection, defineStep, expanded, flag, integer, required, text, usesTable } from '../../sdk/index.js';
import { columnFields, readsValueFields } from '../shared/database/keyed-settings.js';
import { insertingLoad, insertsDifference, loadedSlot, loaderOnly, mappingList } from '../shared/sql/inserting-load.js';

export default defineStep({
  type: 'MonetDBBulkLoader',
  name: 'MonetDB bulk loader',
  kind: 'sink',
  summary: 'Loads rows into a MonetDB table.',
  differences: [insertsDifference],
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    schema: expanded('schema', { label: 'Target schema', names: 'schema' }),
    table: required(expanded('table', { label: 'Target table', names: 'table' })),
    commitSize: integer('buffer_size', { label: 'Buffer size in rows', default: 100_000 }),
    truncates: flag('truncate', { label: 'Truncate table' }),
    mappings: mappingList({}),
    logFile: loaderOnly('log_file', 'Log file'),
    separator: loaderOnly('field_separator', 'Field separator'),
    enclosure: loaderOnly('field_enclosure', 'Field enclosure'),
    nullText: text('null_representation', {
      label: 'Null value representation',
      about: 'A row with this text, which Kettle loads as null, is refused.',
    }),
  },
  effects: (settings) => [
    usesTable(settings.truncates ? 'delete' : 'insert', settings, { writes: columnFields(settings.mappings) }),
  ],
  flow: ({ mappings }) => readsValueFields({ values: mappings }),
  start: ({ settings, step }) => step.connect(settings.connection),
  create: ({ settings, input, started: database, step }) =>
    insertingLoad(step, database, {
      ...settings,
      columns: settings.mappings.map(({ column, name }) => [column, loadedSlot(input.find(name || column))]),
      prepare: settings.truncates ? (table) => database.execute(`DELETE FROM ${table}`) : undefined,
      mostRefused: 0,
    }),
});
