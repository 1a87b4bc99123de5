import { identifier } from '../../database/batch/identity.js';
import { Table } from '../../database/batch/table.js';
import { operandsOf } from '../../database/batch/terms.js';
import { deleteFrom } from '../../database/batch/write.js';
import { connection, defineStep, expanded, fromSettings, integer, required, usesTable } from '../../sdk/index.js';
import { connect } from '../shared/database/connect.js';
import { keyedFields, keySettings, keyConditions } from '../shared/database/keyed-settings.js';
import { settling } from '../shared/database/lazy-fields.js';
import { rejectRow } from '../shared/database/row-errors.js';
import { counting, oneTask, tableWork } from '../shared/database/table-work.js';

export default defineStep({
  type: 'Delete',
  name: 'Delete',
  kind: 'sink',
  writes: () => true,
  summary: "Deletes a table's rows by key.",
  differences: ['On PostgreSQL, a row that takes the error hop does not make every later row fail too.'],
  settings: {
    connection: connection('connection', { label: 'Connection', inject: 'CONNECTIONNAME' }),
    schema: expanded('lookup/schema', { label: 'Target schema', inject: 'TARGET_SCHEMA' }),
    table: required(expanded('lookup/table', { label: 'Target table', inject: 'TARGET_TABLE' })),
    commitSize: integer('commit', {
      label: 'Commit size',
      default: 0,
      inject: 'COMMIT_SIZE',
      about: 'With 0, each write is committed.',
    }),
    keys: required(keySettings(['STREAM_FIELDNAME_1', 'TABLE_NAME_FIELD', 'COMPARATOR', 'STREAM_FIELDNAME_2'])),
  },
  effects: (settings) => [usesTable('delete', settings)],
  flow: fromSettings,
  needs: (settings, later) => later?.concat(keyedFields(settings)),
  keepsLazy: true,
  start: ({ settings, step }) =>
    connect(step, settings.connection, { action: 'delete', schema: settings.schema, table: settings.table }),
  create: ({ settings, input, started: database, step }) =>
    tableWork(step, database, {
      commitSize: settings.commitSize,
      fail: (row, error) => rejectRow(step, row, error, 'DEL001'),
      batch: oneTask(async () => {
        const table = await Table.open(database, settings.schema, settings.table);
        const conditions = keyConditions(table, settings.keys, input);
        const decision = { writes: [deleteFrom(table, conditions)], finish: counting(step, 'updated') };
        const keys = operandsOf(conditions);
        return settling(input, keys, () => keys, {
          decide: () => decision,
          writes: decision.writes,
          identify: identifier(table, conditions, {}),
        });
      }),
    }),
});
