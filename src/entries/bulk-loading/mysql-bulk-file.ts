import { withDatabase } from '../../database/database.js';
import { requireDialect } from '../../database/dialects.js';
import { existingTable } from '../../database/existence.js';
import { exportSql, mysqlSessionOf } from '../../database/mysql/bulk-load.js';
import {
  asOutput,
  defineEntry,
  expanded,
  flag,
  integer,
  path,
  required,
  usesTable,
  writesFile,
} from '../../sdk/index.js';
import { stamped, UNIQUE_MASK } from '../shared/files/stamp.js';
import { tableSettings } from '../shared/database/table-settings.js';

const RENAME = 0;
const SKIP = 1;
const FAIL = 2;

export default defineEntry({
  type: 'MYSQL_BULK_FILE',
  name: 'Bulk load from MySQL into file',
  summary: 'Has a MySQL server write a table to a file on its own disk.',
  settings: {
    ...tableSettings,
    file: required(asOutput(path('filename', { label: 'Target File name' }))),
    separator: expanded('separator', { label: 'Field separator' }),
    enclosure: expanded('enclosed', { label: 'Fields enclosed by' }),
    enclosesOnlyText: flag('optionenclosed', {
      label: 'Optionally enclosed',
      about: 'Encloses only the values of text columns.',
    }),
    lineEnd: expanded('lineterminated', { label: 'Lines terminated by' }),
    limit: integer('limitlines', {
      label: 'Limit to the...first lines',
      default: 0,
      about: 'With 0, all rows are written.',
    }),
    columns: expanded('listcolumn', {
      label: 'Names of columns',
      about: 'The columns to write, separated by commas. If it is empty, all are written.',
    }),
    hasPriority: flag('highpriority', { label: 'High Priority' }),
    kind: integer('outdumpvalue', {
      label: 'Type',
      about: 'With 0 it uses OUTFILE, and with any other number DUMPFILE.',
      suggestions: ['0', '1'],
      choiceLabels: { 0: 'OUTFILE', 1: 'DUMPFILE' },
    }),
    ifExists: integer('iffileexists', {
      label: 'If file exists',
      about: 'With 0 it adds the time to the name, with 1 it does nothing, and with 2 it fails.',
      suggestions: ['0', '1', '2'],
      choiceLabels: { 0: 'Take a new name', 1: 'Do nothing', 2: 'Fail' },
    }),
    addsToResult: flag('addfiletoresult', { label: 'Add file to result filenames' }),
  },
  effects: (settings) => [usesTable('read', settings), writesFile(settings.file)],
  verify: ({ connection }) => requireDialect(connection, 'MySQL'),
  async run({ settings, files, log, signal, job, addResultFile }) {
    const { ifExists } = settings;
    let file = files.localPath(settings.file);
    if (await files.exists(file)) {
      if (ifExists === FAIL) throw new Error(`${file} exists already.`);
      if (ifExists === SKIP) return true;
      if (ifExists === RENAME) file = stamped(file, `_${UNIQUE_MASK}`, /\.[^/]{3}$/.test(file));
    }
    await withDatabase(settings.connection, { signal, log, run: job }, async (database) => {
      const table = await existingTable(database, settings.schema, settings.table);
      await database.execute(
        exportSql(mysqlSessionOf(database), table, file, { ...settings, isDumpFile: settings.kind !== 0 }),
      );
    });
    if (settings.addsToResult) addResultFile(file);
    return true;
  },
});
