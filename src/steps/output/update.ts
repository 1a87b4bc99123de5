import { identifier } from '../../database/batch/identity.js';
import { lookupIn } from '../../database/batch/lookup.js';
import { Table } from '../../database/batch/table.js';
import type { Decision } from '../../database/batch/task.js';
import { operandsOf, type Slot } from '../../database/batch/terms.js';
import { defineStep, flag, newField, required, usesTable } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import {
  findValueFields,
  keyConditions,
  keyedColumns,
  keySettings,
  missingKey,
  readsValueFields,
  targetSettings,
  valueOperands,
  valueSettings,
} from '../shared/database/keyed-settings.js';
import { keyedUpdate } from '../shared/database/keyed-update.js';
import { withLazyFields } from '../shared/database/lazy-fields.js';
import { rejectRow } from '../shared/database/row-errors.js';
import { oneTask, tableWork } from '../shared/database/table-work.js';
import { fractionsDifference } from '../shared/database/differences.js';

export default defineStep({
  type: 'Update',
  name: 'Update',
  kind: 'sink',
  traits: ['ignores batches', 'has independent copies'],
  summary: "Updates a table's rows by key, where they differ.",
  differences: [
    'With an error hop, only the failing rows take it, whatever the database and the batch setting.',
    fractionsDifference,
  ],
  settings: {
    ...targetSettings('SCHEMA_NAME', 'TABLE_NAME'),
    usesBatch: flag('use_batch', {
      label: 'Use batch updates',
      inject: 'BATCH_UPDATE',
      about: 'It changes only when rows are locked, and only if other steps use the table.',
    }),
    skipsLookup: flag('skip_lookup', { label: 'Skip lookup', inject: 'SKIP_LOOKUP' }),
    ignoresMissing: flag('error_ignored', { label: 'Ignore lookup failure', inject: 'IGNORE_LOOKUP_FAILURE' }),
    foundField: newField('ignore_flag_field', { label: 'Flag field (key found)', inject: 'FLAG_FIELD' }),
    keys: required(keySettings(['KEY_STREAM', 'KEY_LOOKUP', 'KEY_CONDITION', 'KEY_STREAM2'], true)),
    values: required(valueSettings(['UPDATE_LOOKUP', 'UPDATE_STREAM'])),
  },
  effects: (settings) => [usesTable('update', settings, { ...keyedColumns(settings), neverInserts: true })],
  flow: readsValueFields,
  keepsLazy: true,
  checkFields: findValueFields,
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: ({ settings, input }) => (settings.foundField ? input.add(field(settings.foundField, 'Boolean')) : input),
  create({ settings, input, started: database, step }) {
    const finishing =
      (isFound: boolean, updates: number): Decision['finish'] =>
      (row) => {
        step.counters.updated += updates;
        if (settings.foundField) row.push(isFound);
        step.put(row);
      };
    return tableWork(step, database, {
      commitSize: settings.commitSize,
      isBatchMode: settings.usesBatch && settings.commitSize > 0 && !database.isShared,
      fail: (row, error) => rejectRow(step, row, error, 'UPD001'),
      batch: oneTask(async () => {
        if (!settings.values.length) throw new Error('The step has no columns to update.');
        const table = await Table.open(database, settings.schema, settings.table);
        const conditions = keyConditions(table, settings.keys, input);
        const values = valueOperands(table, settings.values, input);
        const columns = settings.values.map(({ column }) => column);
        const lookup = settings.skipsLookup ? undefined : await lookupIn(table, columns, conditions);
        const update = keyedUpdate(
          table,
          conditions,
          values,
          lookup && { values, fields: lookup.fields },
          finishing(true, 1),
        );
        const same = { writes: [], finish: finishing(true, 0) };
        const missing = { writes: [], finish: finishing(false, 0) };
        const none: Slot[] = [];
        return withLazyFields(input, operandsOf(conditions), (_, found) => (found || !lookup ? values : none), {
          lookup,
          onLookup: () => step.counters.input++,
          predict: update.predict,
          decide(row, found) {
            if (found || !lookup) return update.decide(row, found) ?? same;
            if (settings.ignoresMissing) return missing;
            throw missingKey(conditions, row);
          },
          writes: update.writes,
          identify: await identifier(table, conditions, { updated: values }),
        });
      }),
    });
  },
});
