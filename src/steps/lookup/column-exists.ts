import { columnExists } from '../../database/existence.js';
import {
  connection,
  defineStep,
  expanded,
  fieldName,
  flag,
  newField,
  onlyIf,
  required,
  rowForRow,
  runsSql,
  usedIf,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { databaseRows } from '../shared/database/row-errors.js';
import { requireResultName } from '../shared/result-field.js';

export default defineStep({
  type: 'ColumnExists',
  name: 'Column exists',
  kind: 'transform',
  summary: 'Adds a field that tells whether a table has the column that a row names.',
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    schema: expanded('schemaname', { label: 'Schema name', names: 'schema' }),
    table: usedIf(
      ({ tableField }: { tableField?: unknown }) => tableField === undefined,
      expanded('tablename', { label: 'Table name', names: 'table' }),
    ),
    tableField: onlyIf(
      flag('istablenameInfield', { label: 'Tablename in field' }),
      fieldName('tablenamefield', { label: 'Tablename field' }),
    ),
    columnField: required(fieldName('columnnamefield', { label: 'Columnname field' })),
    resultField: newField('resultfieldname', { label: 'Result fieldname', expands: true }),
  },
  effects: ({ connection }) => [runsSql('read', connection, { once: true })],
  flow: rowForRow,
  verify({ table, tableField, resultField }) {
    if (!(tableField ?? table)) throw new Error('No table is named.');
    requireResultName(resultField);
  },
  keepsLazy: true,
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: ({ settings, input }) => input.add(field(settings.resultField, 'Boolean')),
  create({ settings: { schema, table, tableField, columnField }, input, started: database, step }) {
    const tableOf = tableField ? input.find(tableField).readerAs('String') : () => table;
    const columnOf = input.find(columnField).readerAs('String');
    return databaseRows(step, database, 'ColumnExists001', async (row) => [
      ...row,
      await columnExists(database, schema, tableOf(row) ?? '', columnOf(row) ?? ''),
    ]);
  },
});
