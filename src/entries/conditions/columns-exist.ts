import { withDatabase } from '../../database/database.js';
import { columnExists, existingTable, verifyExistenceTests } from '../../database/existence.js';
import { ConditionNotMet, defineEntry, expanded, list, required, testsTable } from '../../sdk/index.js';
import { tableSettings } from '../shared/database/table-settings.js';

export default defineEntry({
  type: 'COLUMNS_EXIST',
  name: 'Columns exist in a table',
  role: 'condition',
  summary: 'Tests whether a table has all of some columns.',
  settings: {
    ...tableSettings,
    columns: list(
      'fields/field',
      { name: required(expanded('name', { label: 'Column', names: 'column' })) },
      { label: 'Columns', getFields: { from: 'table', name: 'name' } },
    ),
  },
  effects: (settings) => [testsTable(settings)],
  verify: verifyExistenceTests,
  run: ({ settings: { connection, schema, table, columns }, result, log, signal, job }) =>
    withDatabase(connection, { signal, log, run: job }, async (database) => {
      result.counters.written = 0;
      const tableName = await existingTable(database, schema, table);
      const missing: string[] = [];
      for (const { name } of columns) if (!(await columnExists(database, schema, table, name))) missing.push(name);
      result.counters.written = columns.length - missing.length;
      if (missing.length)
        throw new ConditionNotMet(`The table ${tableName} has no column "${missing.join('" or "')}".`);
      return true;
    }),
});
