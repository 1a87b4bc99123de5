import { tableExists, verifyExistenceTests } from '../../database/existence.js';
import {
  connection,
  defineStep,
  expanded,
  fieldName,
  newField,
  required,
  rowForRow,
  runsSql,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { databaseRows } from '../shared/database/row-errors.js';
import { requireResultName } from '../shared/result-field.js';

export default defineStep({
  type: 'TableExists',
  name: 'Table exists',
  kind: 'transform',
  summary: 'Adds a field that tells whether the table that a row names can be read.',
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    schema: expanded('schemaname', { label: 'Schema name', names: 'schema' }),
    tableField: required(fieldName('tablenamefield', { label: 'Tablename field' })),
    resultField: newField('resultfieldname', { label: 'Result fieldname', expands: true }),
  },
  effects: ({ connection }) => [runsSql('read', connection, { once: true })],
  flow: rowForRow,
  verify({ resultField }) {
    verifyExistenceTests();
    requireResultName(resultField);
  },
  keepsLazy: true,
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: ({ settings, input }) => input.add(field(settings.resultField, 'Boolean')),
  create({ settings, input, started: database, step }) {
    const tableOf = input.find(settings.tableField).readerAs('String');
    return databaseRows(step, database, 'TableExistsO01', async (row) => [
      ...row,
      await tableExists(database, settings.schema, tableOf(row) ?? ''),
    ]);
  },
});
