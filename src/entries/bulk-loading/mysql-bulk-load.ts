import { withDatabase } from '../../database/database.js';
import { requireDialect } from '../../database/dialects.js';
import { existingTable } from '../../database/existence.js';
import { importSql, mysqlSessionOf } from '../../database/mysql/bulk-load.js';
import { defineEntry, expanded, flag, integer, path, readsFile, required, usesTable } from '../../sdk/index.js';
import { readChunks, requireFile } from '../../io/file-system/input-file.js';
import { tableSettings } from '../shared/database/table-settings.js';

export default defineEntry({
  type: 'MYSQL_BULK_LOAD',
  name: 'Bulk load into MySQL',
  summary: 'Loads a text file into a MySQL table with LOAD DATA.',
  differences: [
    'The server always gets the named file, even if it asks for another one.',
    "The log gives the number of the server's warnings, and a file that cannot be read to its end loads nothing.",
  ],
  settings: {
    ...tableSettings,
    file: required(path('filename', { label: 'Source File name' })),
    isLocal: flag('localinfile', { label: 'Local', about: 'The file is on this machine, not on the server.' }),
    separator: expanded('separator', { label: 'Fields terminated by' }),
    enclosure: expanded('enclosed', { label: 'Fields enclosed by' }),
    escape: expanded('escaped', { label: 'Fields escaped by' }),
    lineStart: expanded('linestarted', { label: 'Lines started by' }),
    lineEnd: expanded('lineterminated', { label: 'Lines terminated by' }),
    replaces: flag('replacedata', {
      label: 'Replace data',
      about: 'A row whose key is already in the table replaces the old row. Otherwise it is left out.',
    }),
    skippedLines: integer('ignorelines', { label: 'Ignore the...first lines', default: 0 }),
    columns: expanded('listattribut', { label: 'Fields', about: 'The columns to load, separated by commas.' }),
    priority: integer('prorityvalue', {
      label: 'Priority',
      about: 'With 1 it uses LOW_PRIORITY, and with 2 CONCURRENT.',
      suggestions: ['0', '1', '2'],
      choiceLabels: { 0: 'Normal', 1: 'Low', 2: 'Concurrent' },
    }),
    addsToResult: flag('addfiletoresult', { label: 'Add file to result filenames' }),
  },
  effects: (settings) => [readsFile(settings.file), usesTable(settings.replaces ? 'delete' : 'update', settings)],
  verify: ({ connection }) => requireDialect(connection, 'MySQL'),
  async run({ settings, files, log, signal, job, addResultFile }) {
    const { isLocal } = settings;
    const file = await files.find(settings.file);
    if (isLocal) requireFile(file);
    const { count, warnings } = await withDatabase(settings.connection, { signal, log, run: job }, async (database) => {
      const session = mysqlSessionOf(database);
      const table = await existingTable(database, settings.schema, settings.table);
      const sql = importSql(session, table, file.path, settings);
      await database.begin();
      const completion = await database.exclusively(() =>
        isLocal ? session.load(sql, readChunks(file)) : session.run({ sql }),
      );
      await database.commit();
      return completion;
    });
    log.basic(`Loaded ${file.path}: ${count} rows affected, ${warnings ?? 0} warnings.`);
    if (settings.addsToResult) addResultFile(file.path);
    return true;
  },
});
