import { identifier } from '../../database/batch/identity.js';
import { lookupIn } from '../../database/batch/lookup.js';
import { Table } from '../../database/batch/table.js';
import { operandsOf } from '../../database/batch/terms.js';
import { insertInto } from '../../database/batch/write.js';
import { defineStep, flag, required, usesTable } from '../../sdk/index.js';
import {
  findValueFields,
  keyConditions,
  keyedColumns,
  keySettings,
  readsValueFields,
  targetSettings,
  valueOperands,
  valueSettings,
} from '../shared/database/keyed-settings.js';
import { keyedUpdate } from '../shared/database/keyed-update.js';
import { withLazyFields } from '../shared/database/lazy-fields.js';
import { rejectRow } from '../shared/database/row-errors.js';
import { counting, oneTask, tableWork, type TableWork } from '../shared/database/table-work.js';
import { changeAdaptersOf, type KeyedTarget } from '../shared/replaced-rows.js';
import { errorHopDifference, fractionsDifference } from '../shared/database/differences.js';

export default defineStep({
  type: 'InsertUpdate',
  name: 'Insert / update',
  kind: 'sink',
  traits: ['ignores batches', 'has independent copies'],
  summary: 'Inserts each row whose key is not in a table, and updates the others where they differ.',
  differences: [errorHopDifference, fractionsDifference],
  settings: {
    ...targetSettings('SCHEMA_NAME', 'TABLE_NAME'),
    skipsUpdates: flag('update_bypassed', { label: "Don't perform any updates", inject: 'DO_NOT' }),
    keys: required(keySettings(['KEY_STREAM', 'KEY_LOOKUP', 'KEY_CONDITION', 'KEY_STREAM2'], true)),
    values: valueSettings(['UPDATE_LOOKUP', 'UPDATE_STREAM', 'UPDATE_FLAG']),
  },
  effects: (settings) => [usesTable('update', settings, keyedColumns(settings))],
  flow: readsValueFields,
  keepsLazy: true,
  checkFields: findValueFields,
  start: ({ settings, step }) => step.connect(settings.connection),
  create: ({ settings, input, started: database, step }) => {
    let target: KeyedTarget | undefined;
    const work: TableWork = {
      commitSize: settings.commitSize,
      fail: (row, error) => rejectRow(step, row, error, 'ISU001'),
      batch: oneTask(async () => {
        const table = await Table.open(database, settings.schema, settings.table);
        const conditions = keyConditions(table, settings.keys, input);
        const values = valueOperands(table, settings.values, input);
        const compared = settings.skipsUpdates ? [] : settings.values.filter(({ updates }) => updates);
        const updated = values.filter((_, i) => compared.includes(settings.values[i]));
        target = { table, conditions, updated };
        // Kettle looks every column up, so a missing one rejects the rows that would be left alone too.
        if (step.hasErrorHop && compared.length < values.length)
          await lookupIn(
            table,
            settings.values.map(({ column }) => column),
            [],
          );
        const lookup = await lookupIn(
          table,
          compared.map(({ column }) => column),
          conditions,
        );
        const insert = { writes: [insertInto(table, values)], finish: counting(step, 'output') };
        const update = keyedUpdate(
          table,
          conditions,
          updated,
          { values: updated, fields: lookup.fields },
          counting(step, 'updated'),
        );
        const skip = { writes: [], finish: counting(step) };
        return withLazyFields(input, operandsOf(conditions), (_, found) => (found ? updated : values), {
          lookup,
          onLookup: () => step.counters.input++,
          predict: update.predict,
          decide: (row, found) => (found ? (update.decide(row, found) ?? skip) : insert),
          writes: [...update.writes, ...insert.writes],
          identify: await identifier(table, conditions, { inserted: values }),
        });
      }),
    };
    const adapted = changeAdaptersOf(step.run).reduce((each, adapt) => adapt(step, each, () => target), work);
    return tableWork(step, database, adapted);
  },
});
