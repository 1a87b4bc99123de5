import { identifier } from '../../database/batch/identity.js';
import { lookupIn } from '../../database/batch/lookup.js';
import { Table } from '../../database/batch/table.js';
import type { Decision, Task } from '../../database/batch/task.js';
import { operandsOf, type Slot } from '../../database/batch/terms.js';
import { deleteFrom, insertInto } from '../../database/batch/write.js';
import {
  connection,
  defineStep,
  expanded,
  fieldName,
  flag,
  integer,
  onlyIf,
  required,
  usedIf,
  usesTable,
  type Step,
} from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import {
  findValueFields,
  keyConditions,
  keyedColumns,
  keySettings,
  missingKey,
  readsValueFields,
  valueOperands,
  valueSettings,
} from '../shared/database/keyed-settings.js';
import { keyedUpdate } from '../shared/database/keyed-update.js';
import { withLazyFields } from '../shared/database/lazy-fields.js';
import { rejectRow, RowRoutingError } from '../shared/database/row-errors.js';
import { tableWork } from '../shared/database/table-work.js';
import { guardReplacedRows } from '../shared/replaced-rows.js';
import { fractionsDifference } from '../shared/database/differences.js';

type Kind = 'insert' | 'update' | 'delete' | 'skip';

/**
 * In Kettle's batch mode, written rows wait until one kind of write has passed the commit size, and skipped rows
 * overtake them.
 */
function batchOrder(step: Step, size: number): { put(kind: Kind, row: Row): void; release(): void } {
  const held: Row[] = [];
  const counts = { insert: 0, update: 0, delete: 0, skip: 0 };
  const release = (): void => held.splice(0).forEach((row) => step.put(row));
  return {
    release,
    put(kind, row) {
      if (kind !== 'skip') held.push(row);
      if (held.length && counts[kind]++ >= size) {
        counts[kind] = 0;
        release();
      }
      if (kind === 'skip') step.put(row);
    },
  };
}

export default defineStep({
  type: 'SynchronizeAfterMerge',
  name: 'Synchronize after merge',
  kind: 'sink',
  summary: 'Inserts, updates or deletes each row, as a field says.',
  differences: [
    'With an error hop, only the failing rows take it and all others are kept, on PostgreSQL too.',
    'Inserts, updates and deletes count together towards the commit size. With a size of 0, each write is committed.',
    fractionsDifference,
    'A key with IS NULL or IS NOT NULL works. In Kettle it crashes the step.',
  ],
  settings: {
    connection: connection('connection', { label: 'Connection', inject: 'CONNECTION_NAME' }),
    schema: expanded('lookup/schema', { label: 'Target schema', inject: 'SHEMA_NAME', names: 'schema' }),
    table: usedIf(
      ({ tableField }: { tableField?: string }) => tableField === undefined,
      required(expanded('lookup/table', { label: 'Target table', inject: 'TABLE_NAME', names: 'table' })),
    ),
    tableField: onlyIf(
      flag('tablename_in_field', { label: 'Tablename is defined in a field', inject: 'TABLE_NAME_IN_FIELD' }),
      required(fieldName('tablename_field', { label: 'Tablename field', inject: 'TABLE_NAME_FIELD' })),
    ),
    commitSize: integer('commit', { label: 'Commit size', default: 0, inject: 'COMMIT_SIZE' }),
    usesBatch: flag('use_batch', {
      label: 'Use batch update',
      inject: 'USE_BATCH_UPDATE',
      about: 'It changes only the order in which rows are passed on.',
    }),
    looksUp: flag('perform_lookup', {
      label: 'Perform lookup',
      inject: 'PERFORM_LOOKUP',
      about: 'Looks for the row before an update or delete, and fails if it is missing.',
    }),
    operationField: required(
      fieldName('operation_order_field', { label: 'Operation fieldname', inject: 'OPERATION_ORDER_FIELD' }),
    ),
    insertWhen: expanded('order_insert', { label: 'Insert when value equal', inject: 'ORDER_INSERT' }),
    updateWhen: expanded('order_update', { label: 'Update when value equal', inject: 'ORDER_UPDATE' }),
    deleteWhen: expanded('order_delete', { label: 'Delete when value equal', inject: 'ORDER_DELETE' }),
    keys: required(keySettings(['STREAM_FIELD1', 'TABLE_FIELD', 'COMPARATOR', 'STREAM_FIELD2'])),
    values: valueSettings(['UPDATE_TABLE_FIELD', 'STREAM_FIELD', 'UPDATE']),
  },
  effects: ({ connection, schema, table, tableField, keys, values }) => [
    usesTable(
      'delete',
      { connection, schema, table: tableField === undefined ? table : '' },
      keyedColumns({ keys, values }),
    ),
  ],
  flow: readsValueFields,
  keepsLazy: true,
  checkFields: findValueFields,
  start: ({ settings, step }) => step.connect(settings.connection),
  create({ settings, input, started: database, step }) {
    const { commitSize, tableField, insertWhen, updateWhen, deleteWhen } = settings;
    const operation = input.materialized().find(settings.operationField);
    const operationOf = operation.readerAs('String');
    // This one also reads a row whose field is still lazy.
    const givenOperationOf = input.find(settings.operationField).readerAs('String');
    const tableOf = tableField === undefined ? () => settings.table : input.find(tableField).readerAs('String');
    const isBatchMode =
      settings.usesBatch && commitSize > 0 && !(step.hasErrorHop && !database.dialect.errorsSpoilTransaction);
    const order = batchOrder(step, isBatchMode ? commitSize : 0);
    const finishing =
      (kind: Kind): Decision['finish'] =>
      (row) => {
        if (kind !== 'skip') step.counters[kind === 'insert' ? 'output' : 'updated']++;
        order.put(kind, row);
      };

    async function taskFor(name: string): Promise<Task> {
      if (!name) throw new RowRoutingError('The row has no table name.');
      const table = await Table.open(database, settings.schema, name);
      const conditions = keyConditions(table, settings.keys, input);
      const values = valueOperands(table, settings.values, input);
      await guardReplacedRows(step.run, table, values);
      const updated = values.filter((_, i) => settings.values[i].updates);
      const columns = settings.values.map(({ column }) => column);
      const lookup = settings.looksUp ? await lookupIn(table, columns, conditions) : undefined;
      const update = keyedUpdate(
        table,
        conditions,
        updated,
        lookup && { values, fields: lookup.fields, byStream: true },
        finishing('update'),
      );
      const keepsOrder = table.inOtherUniqueIndexes(values, operandsOf(conditions)).length > 0;
      const removal = { writes: [deleteFrom(table, conditions)], keepsOrder, finish: finishing('delete') };
      const insert = { writes: [insertInto(table, values)], finish: finishing('insert') };
      const skip = { writes: [], finish: finishing('skip') };
      const isLookedUp = (row: Row): boolean => !!lookup && !!operationOf(row) && operationOf(row) !== insertWhen;
      const keys = [operation, ...operandsOf(conditions)];
      function valuesOf(row: Row): readonly Slot[] {
        const given = givenOperationOf(row);
        if (given === insertWhen) return values;
        return lookup || given === updateWhen ? updated : keys;
      }
      return withLazyFields(input, keys, valuesOf, {
        lookup,
        fromCache: (row) => (isLookedUp(row) ? undefined : null),
        onLookup(row) {
          if (isLookedUp(row)) step.counters.input++;
        },
        predict: (row, written, decision) =>
          decision.writes === removal.writes ? null : update.predict?.(row, written, decision),
        decide(row, found) {
          const wanted = operationOf(row);
          if (!wanted) throw new RowRoutingError(`The field "${settings.operationField}" names no operation.`);
          if (wanted === insertWhen) return insert;
          if (lookup && !found) throw missingKey(conditions, row);
          if (wanted === updateWhen) return update.decide(row, found) ?? skip;
          return wanted === deleteWhen ? removal : skip;
        },
        writes: [...removal.writes, ...update.writes, ...insert.writes],
        identify: await identifier(table, conditions, { inserted: values }),
      });
    }

    const tasks = new Map<string, Task>();
    return tableWork(step, database, {
      commitSize,
      isBatchMode: isBatchMode && !database.isShared,
      fail(row, error) {
        rejectRow(step, row, error, isBatchMode ? 'SUYNC002' : 'SUYNC001');
        // As in Kettle, a rejected row also passes on.
        if (!isBatchMode) step.put(row);
      },
      async batch(rows, perform) {
        for (let start = 0, end = 0; start < rows.length; start = end) {
          const name = tableOf(rows[start]) ?? '';
          while (end < rows.length && (tableOf(rows[end]) ?? '') === name) end++;
          const make = async (): Promise<Task> => tasks.set(name, await taskFor(name)).get(name) as Task;
          await perform(tasks.get(name) ?? make, end - start < rows.length ? rows.slice(start, end) : rows);
        }
      },
      end: () => order.release(),
    });
  },
});
