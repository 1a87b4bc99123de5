import { identifier } from '../../database/batch/identity.js';
import { Table } from '../../database/batch/table.js';
import { operandsOf } from '../../database/batch/terms.js';
import { deleteFrom } from '../../database/batch/write.js';
import { defineStep, fromSettings, required, usesTable } from '../../sdk/index.js';
import { keyConditions, keyedColumns, keySettings, targetSettings } from '../shared/database/keyed-settings.js';
import { withLazyFields } from '../shared/database/lazy-fields.js';
import { rejectRow } from '../shared/database/row-errors.js';
import { counting, oneTask, tableWork } from '../shared/database/table-work.js';
import { errorHopDifference, fractionsDifference } from '../shared/database/differences.js';

export default defineStep({
  type: 'Delete',
  name: 'Delete',
  kind: 'sink',
  traits: ['ignores batches', 'has independent copies'],
  summary: "Deletes a table's rows by key.",
  differences: [errorHopDifference, fractionsDifference],
  settings: {
    ...targetSettings('TARGET_SCHEMA', 'TARGET_TABLE'),
    keys: required(keySettings(['STREAM_FIELDNAME_1', 'TABLE_NAME_FIELD', 'COMPARATOR', 'STREAM_FIELDNAME_2'])),
  },
  effects: (settings) => [usesTable('delete', settings, keyedColumns(settings))],
  flow: fromSettings,
  keepsLazy: true,
  start: ({ settings, step }) => step.connect(settings.connection),
  create: ({ settings, input, started: database, step }) =>
    tableWork(step, database, {
      commitSize: settings.commitSize,
      fail: (row, error) => rejectRow(step, row, error, 'DEL001'),
      batch: oneTask(async () => {
        const table = await Table.open(database, settings.schema, settings.table);
        const conditions = keyConditions(table, settings.keys, input);
        const decision = { writes: [deleteFrom(table, conditions)], finish: counting(step, 'updated') };
        const keys = operandsOf(conditions);
        return withLazyFields(input, keys, () => keys, {
          decide: () => decision,
          writes: decision.writes,
          identify: await identifier(table, conditions, {}),
        });
      }),
    }),
});
