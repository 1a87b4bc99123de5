import { withDatabase } from '../../database/database.js';
import { tableExists, verifyExistenceTests } from '../../database/existence.js';
import { defineEntry, testsTable } from '../../sdk/index.js';
import { tableSettings } from '../shared/database/table-settings.js';

export default defineEntry({
  type: 'TABLE_EXISTS',
  name: 'Table exists',
  role: 'condition',
  summary: 'Tests whether a table or view can be read.',
  settings: tableSettings,
  effects: (settings) => [testsTable(settings)],
  verify: verifyExistenceTests,
  run: ({ settings: { connection, schema, table }, log, signal, job }) =>
    withDatabase(connection, { signal, log, run: job }, (database) => tableExists(database, schema, table)),
});
