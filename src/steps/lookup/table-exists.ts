import { tableExists, verifyExistenceTests } from '../../database/existence.js';
import { connection, defineStep, expanded, fieldName, required } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { connect } from '../shared/database/connect.js';
import { databaseRows } from '../shared/database/row-errors.js';

export default defineStep({
  type: 'TableExists',
  summary: 'Adds a field that tells whether the table that a row names can be read.',
  settings: {
    connection: connection('connection'),
    schema: expanded('schemaname'),
    tableField: required(fieldName('tablenamefield')),
    resultField: expanded('resultfieldname'),
  },
  verify({ resultField }) {
    verifyExistenceTests();
    if (!resultField) throw new Error('The result field has no name.');
  },
  keepsLazy: true,
  start: ({ settings, step }) => connect(step, settings.connection, 'none while rows flow'),
  layout: ({ settings, input }) => input.add(field(settings.resultField, 'Boolean')),
  create({ settings, input, started: database, step }) {
    const tableOf = input.find(settings.tableField).readerAs('String');
    return databaseRows(step, database, 'TableExistsO01', async (row) => [
      ...row,
      await tableExists(database, settings.schema, tableOf(row) ?? ''),
    ]);
  },
});
