import {
  choice,
  defineStep,
  expanded,
  expandedField,
  flag,
  list,
  required,
  usedIf,
  writesUrl,
  type SettingsOf,
} from '../../sdk/index.js';
import { nullRow } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { loadWrites } from '../shared/mongodb/load-writes.js';
import { fieldsIn, placeholderDifference, queryFiller } from '../shared/mongodb/query.js';
import {
  addressKeys,
  collectionUrl,
  packages,
  verifyServer,
  writeConcernDifference,
  writerSettings,
} from '../shared/mongodb/settings.js';
import type { Condition } from '../shared/mongodb/writes.js';
import { leading } from '../shared/with-labels.js';

const BATCH_ROWS = 100;

const operators = { '=': '$eq', '<>': '$ne', '<': '$lt', '<=': '$lte', '>': '$gt', '>=': '$gte' };

const condition = {
  path: required(expanded('mongo_doc_path', { label: 'Mongo document path' })),
  comparator: choice('comparator', ['=', '<>', '<', '<=', '>', '>=', 'BETWEEN', 'IS NULL', 'IS NOT NULL'], {
    label: 'Comparator',
    about: '`BETWEEN` leaves out both ends, and `IS NULL` means that the path is missing.',
  }),
  first: usedIf(
    ({ comparator }: { comparator: string }) => !comparator.startsWith('IS'),
    expandedField('incoming_field_1', { label: 'Incoming field 1' }),
  ),
  second: usedIf(
    ({ comparator }: { comparator: string }) => comparator === 'BETWEEN',
    expandedField('incoming_field_2', { label: 'Incoming field 2' }),
  ),
};

function conditionOf({ path, comparator, first, second }: SettingsOf<typeof condition>): Condition {
  if (comparator === 'IS NULL' || comparator === 'IS NOT NULL')
    return { path, operands: { $exists: comparator === 'IS NOT NULL' } };
  return {
    path,
    operands: comparator === 'BETWEEN' ? { $gt: first, $lt: second } : { [operators[comparator]]: first },
  };
}

export default defineStep({
  type: 'MongoDbDelete',
  name: 'MongoDB delete',
  kind: 'sink',
  summary:
    'Deletes the documents that match a query, or the fields of each row. A rejected row gets the error code `MongoDbDelete`.',
  differences: [
    writeConcernDifference,
    placeholderDifference,
    'A row whose fields to compare are all null deletes nothing, where Kettle deletes every document. Several conditions on one path all apply, where Kettle keeps only the last.',
  ],
  settings: leading(
    {
      ...writerSettings,
      usesQuery: flag('use_json_query', { label: 'Use JSON query' }),
      isForEachRow: flag('execute_each_incomming_row', {
        label: 'Execute for each row',
        about: "In the query, `?{name}` is then a field's value.",
      }),
      query: usedIf(
        ({ usesQuery }: { usesQuery: boolean }) => usesQuery,
        expanded('json_query', {
          label: 'JSON query',
          about: 'An empty one deletes every document.',
          language: 'text',
        }),
      ),
      conditions: usedIf(
        ({ usesQuery }: { usesQuery: boolean }) => !usesQuery,
        list('mongo_fields/mongo_field', condition, {
          label: 'Delete query',
          getFields: { from: 'input', name: ['mongo_doc_path', 'incoming_field_1'], sets: { comparator: '=' } },
        }),
      ),
    },
    [...addressKeys, 'usesQuery', 'query', 'isForEachRow'],
  ),
  packages,
  effects: (settings) => [writesUrl(collectionUrl(settings))],
  flow: ({ usesQuery, isForEachRow, query }) => ({ reads: usesQuery && isForEachRow ? fieldsIn(query) : [] }),
  keepsLazy: true,
  verify(settings) {
    verifyServer(settings);
    if (!settings.usesQuery && !settings.conditions.length)
      throw new Error('The step has neither a JSON query nor a condition.');
  },
  start: async ({ settings, step }) => new (await loadWrites()).MongoWriter(settings, step, 'MongoDbDelete'),
  async create({ settings: { usesQuery, isForEachRow, query, conditions }, input, started: writer, step }) {
    const { deleter, deletion } = await loadWrites();
    if (!usesQuery) {
      const writeOf = deleter(conditions.map(conditionOf), input);
      return { batch: (rows: Row[]) => writer.writeRows(rows, BATCH_ROWS, writeOf) };
    }
    if (isForEachRow && fieldsIn(query).length) {
      const queryOf = queryFiller(query, input);
      return { batch: (rows: Row[]) => writer.writeRows(rows, BATCH_ROWS, (row) => deletion(row, queryOf(row))) };
    }
    return {
      // The query runs once: when the first row comes, or when it is clear that none will.
      async run() {
        await step.input.hasRows();
        await writer.send([deletion(nullRow(input.size), query)]);
        for await (const rows of step.input) await step.send(rows);
      },
    };
  },
});
