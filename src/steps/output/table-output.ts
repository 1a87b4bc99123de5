import { isUnpacked, packedInsert, type PackedInsert } from '../../database/batch/packed-insert.js';
import { Table } from '../../database/batch/table.js';
import type { Decision, Task } from '../../database/batch/task.js';
import type { Slot } from '../../database/batch/terms.js';
import { insertInto, keepingKey, type Write } from '../../database/batch/write.js';
import { dialectNameOf } from '../../database/dialects.js';
import { element } from '../../document/xml.js';
import { tuning } from '../../io/tuning.js';
import {
  connection,
  defineStep,
  expanded,
  expandedField,
  fieldName,
  flag,
  integer,
  list,
  newField,
  onlyIf,
  required,
  text,
  usedIf,
  usesTable,
  type SettingsOf,
} from '../../sdk/index.js';
import { attempt, messageOf, UnsupportedError } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { formatter } from '../../values/format.js';
import type { Layout } from '../../values/layout.js';
import { isDateType, ValueError, type Row } from '../../values/value.js';
import { materializerOf } from '../shared/database/lazy-fields.js';
import { isRowError, rejectRow, RowRoutingError } from '../shared/database/row-errors.js';
import { outletAfterCommit, tableWork } from '../shared/database/table-work.js';
import { fractionsDifference } from '../shared/database/differences.js';

const MAX_WARNINGS = 20;

const schema = {
  connection: connection('connection', { label: 'Connection', inject: 'CONNECTIONNAME' }),
  schema: expanded('schema', { label: 'Target schema', inject: 'TARGET_SCHEMA', names: 'schema' }),
  table: usedIf(
    ({ tableField }: { tableField?: string }) => tableField === undefined,
    required(expanded('table', { label: 'Target table', inject: 'TARGET_TABLE', names: 'table' })),
  ),
  commitSize: integer('commit', {
    label: 'Commit size',
    default: 0,
    inject: 'COMMIT_SIZE',
    about: 'With 0, it commits only at the end.',
  }),
  truncates: flag('truncate', { label: 'Truncate table', inject: 'TRUNCATE_TABLE' }),
  ignoresErrors: flag('ignore_errors', {
    label: 'Ignore insert errors',
    inject: 'IGNORE_INSERT_ERRORS',
    about: 'As in Kettle, a row that the table refuses still fails the step if batch update is on.',
  }),
  usesBatch: flag('use_batch', {
    label: 'Use batch update for inserts',
    inject: 'USE_BATCH_UPDATE',
    about: 'Rows are passed on only after they are committed.',
  }),
  fields: onlyIf(
    flag('specify_fields', { label: 'Specify database fields', inject: 'SPECIFY_DATABASE_FIELDS' }),
    required(
      list(
        'fields/field',
        {
          column: required(
            text('column_name', { label: 'Table field', inject: 'DATABASE_FIELD_NAME', names: 'column' }),
          ),
          name: required(fieldName('stream_name', { label: 'Stream field', inject: 'DATABASE_STREAM_NAME' })),
        },
        { label: 'Fields to insert', getFields: { from: 'input', name: ['column_name', 'stream_name'] } },
      ),
    ),
  ),
  partitionField: onlyIf(
    flag('partitioning_enabled', { label: 'Partition data over tables', inject: 'PARTITION_OVER_TABLES' }),
    required(
      expandedField('partitioning_field', {
        label: 'Partitioning field',
        inject: 'PARTITIONING_FIELD',
        about: "Its date is added to the end of the table's name.",
      }),
    ),
  ),
  isDaily: usedIf(
    ({ partitionField }: { partitionField?: unknown }) => partitionField !== undefined,
    flag('partitioning_daily', {
      label: 'Partition data per day',
      inject: 'PARTITION_DATA_PER',
      injectAs: ([period]) => [
        element('partitioning_daily', /^day$/i.test(period) ? 'Y' : 'N'),
        element('partitioning_monthly', /^month$/i.test(period) ? 'Y' : 'N'),
      ],
    }),
  ),
  isMonthly: usedIf(
    ({ partitionField }: { partitionField?: unknown }) => partitionField !== undefined,
    flag('partitioning_monthly', { label: 'Partition data per month' }),
  ),
  tableField: onlyIf(
    flag('tablename_in_field', {
      label: 'Is the name of the table defined in a field',
      inject: 'TABLE_NAME_DEFINED_IN_FIELD',
    }),
    required(
      expandedField('tablename_field', { label: 'Field that contains name of table', inject: 'TABLE_NAME_FIELD' }),
    ),
  ),
  storesTableName: usedIf(
    ({ tableField }: { tableField?: unknown }) => tableField !== undefined,
    flag('tablename_in_table', { label: 'Store the tablename field', inject: 'STORE_TABLE_NAME' }),
  ),
  keyField: onlyIf(
    flag('return_keys', { label: 'Return auto-generated key', inject: 'RETURN_AUTO_GENERATED_KEY' }),
    newField('return_field', {
      label: 'Name of auto-generated key field',
      expands: true,
      inject: 'AUTO_GENERATED_KEY_FIELD',
    }),
  ),
};

type Settings = SettingsOf<typeof schema>;

/** Makes a function that gives each row's table, or gives undefined if all rows go to the same table. */
function tableNamer(
  { table, tableField, partitionField, isDaily, isMonthly }: Settings,
  input: Layout,
): ((row: Row) => string) | undefined {
  if (tableField !== undefined) {
    const read = input.find(tableField).readerAs('String');
    return (row) => read(row) ?? '';
  }
  if (!partitionField || !(isDaily || isMonthly)) return undefined;
  const column = input.find(partitionField);
  const read = isDateType(column.field.type) ? column.readerAs('Date') : () => null;
  const format = formatter(field(partitionField, 'Date', { mask: isDaily ? 'yyyyMMdd' : 'yyyyMM' }));
  return (row) => (read(row) === null ? '' : `${table}_${format(read(row))}`);
}

function storedColumns({ fields, tableField, storesTableName }: Settings, input: Layout): [string, Slot][] {
  if (fields) return fields.map(({ column, name }) => [column, input.find(name)]);
  const left = tableField !== undefined && !storesTableName ? input.indexOf(tableField) : -1;
  return input.columns.filter(({ index }) => index !== left).map((column) => [column.field.name, column]);
}

export default defineStep({
  type: 'TableOutput',
  name: 'Table output',
  kind: 'sink',
  summary: 'Inserts rows into a table.',
  differences: [
    'If the step has several copies, none of them inserts before the table is truncated.',
    'If insert errors are ignored, only the failing rows are left out, on PostgreSQL too.',
    fractionsDifference,
    'A BigNumber is sent as plain digits.',
  ],
  settings: schema,
  traitsFor: ({ truncates }) => (truncates ? [] : ['has independent copies']),
  effects({ connection, schema, table, tableField, partitionField, ignoresErrors, fields, keyField }) {
    const isNamedByRow = tableField !== undefined || !!partitionField;
    const writes = fields?.map(({ column, name }) => ({ column, field: name })) ?? 'all';
    const technicalKey = keyField ? ({ column: keyField, creation: 'autoinc', sequence: '' } as const) : undefined;
    // If errors are ignored, the first of two rows with the same key is kept, so the order of the writes matters.
    return [
      usesTable(
        ignoresErrors ? 'update' : 'insert',
        { connection, schema, table: isNamedByRow ? '' : table },
        { writes, technicalKey },
      ),
    ];
  },
  flow: ({ fields }) => (fields ? {} : { reads: 'all' }),
  keepsLazy: true,
  verify({ connection, keyField }) {
    const dialect = dialectNameOf(connection) ?? '';
    if (keyField && ['Oracle', 'Redshift', 'Firebird', 'ClickHouse'].includes(dialect))
      throw new UnsupportedError(`Returning a generated key from ${dialect}`, 'Draw the key from a sequence first.');
  },
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: ({ settings, input }) => (settings.keyField ? input.add(field(settings.keyField, 'Integer')) : input),
  create({ settings, input, started: database, step }) {
    const { commitSize, keyField, ignoresErrors } = settings;
    const columns = storedColumns(settings, input.materialized());
    const materialize = materializerOf(
      columns.map(([, slot]) => slot),
      input,
    );
    const tableOf = tableNamer(settings, input);
    const guardsRows = step.hasErrorHop && database.dialect.errorsSpoilTransaction;
    const isBatchMode = settings.usesBatch && commitSize > 0 && !keyField && !database.isShared && !guardsRows;
    const outlet = outletAfterCommit(step, isBatchMode);
    const decisions = new Map<string, Decision>();
    const writes: Write[] = [];
    let warnings = 0;
    const truncates = settings.truncates && settings.partitionField === undefined && settings.tableField === undefined;

    function finish(row: Row, values: Row): void {
      step.counters.output++;
      if (keyField) row.push(values[input.size] ?? null);
      outlet.put(row);
    }

    async function open(name: string, onSent?: () => void): Promise<PackedInsert | undefined> {
      const table = await Table.open(database, settings.schema, name);
      const values = columns.map(([column, slot]) => table.operand(column, slot));
      const packed = onSent && packedInsert(table, values, onSent);
      const insert = packed?.write ?? insertInto(table, values);
      writes.push(keyField ? keepingKey(insert, input.size) : insert);
      decisions.set(name, { writes: writes.slice(-1), finish });
      return packed;
    }

    function decide(row: Row): Decision {
      const decision = decisions.get(tableOf ? tableOf(row) : settings.table);
      if (!decision) throw new RowRoutingError('The row has no table name, or no date to make one of.');
      if (isUnpacked(row) || !(materialize || keyField)) return decision;
      return { writes: decision.writes, finish, values: materialize ? materialize(row) : row.slice() };
    }

    const task: Task = { identify: 'unrelated', writes, decide };

    /**
     * The table is emptied in the transaction of the first rows, unless other copies would have to wait for its commit.
     */
    async function empty(): Promise<void> {
      await database.begin();
      await database.truncate(database.names.table(settings.schema, settings.table));
      if (step.copies > 1) await database.commit();
    }

    const truncate = async (): Promise<void> =>
      truncates ? step.run.shared(`truncate ${step.name}`, empty) : undefined;

    return tableWork(step, database, {
      commitSize: commitSize > 0 ? commitSize : Infinity,
      isBatchMode,
      batchRows: tuning.insertBatchRows,
      ignoresFailures: ignoresErrors,
      committed: outlet.committed,
      fail(row, error) {
        // A value that cannot be converted fails before it is added to a batch.
        const failsBatch = isBatchMode && !(error instanceof ValueError);
        if (step.hasErrorHop || !ignoresErrors || failsBatch || !isRowError(error))
          return rejectRow(step, row, error, failsBatch ? 'TOP0002' : 'TOP001');
        if (warnings++ < MAX_WARNINGS)
          step.log.basic(`WARNING: Row ${step.rowNumber()} was not inserted: ${messageOf(error)}`);
        finish(row, row);
      },
      async begin(readOn) {
        await truncate();
        const needsRows = step.hasTargets || step.hasErrorHop || step.isWatched || ignoresErrors || keyField || tableOf;
        const packed = needsRows ? undefined : await open(settings.table, readOn);
        return packed && { insert: packed, prepare: materialize && ((row) => attempt(() => materialize(row))) };
      },
      async batch(rows, perform) {
        for (const name of tableOf ? new Set(rows.map(tableOf)) : [settings.table])
          if ((name || !tableOf) && !decisions.has(name)) await open(name);
        await perform(task, rows);
      },
      end: truncate,
    });
  },
});
