import { withDatabase } from '../../database/database.js';
import { requireDialect } from '../../database/dialects.js';
import { existingTable } from '../../database/existence.js';
import { quotedText } from '../../database/sql/script-format.js';
import { requireFile } from '../../io/file-system/input-file.js';
import {
  asOutput,
  choice,
  defineEntry,
  expanded,
  flag,
  integer,
  path,
  readsFile,
  required,
  text,
  usedIf,
  usesTable,
  type SettingsOf,
} from '../../sdk/index.js';
import { tableSettings } from '../shared/database/table-settings.js';
import { stamped } from '../shared/files/stamp.js';

const schema = {
  ...tableSettings,
  truncates: flag('truncate', { label: 'Truncate table' }),
  file: required(
    path('filename', { label: 'Source File name', about: 'The server reads the file, by the same path.' }),
  ),
  fileType: choice('datafiletype', ['char', 'native', 'widechar', 'widenative'], { label: 'Data file type' }),
  separator: expanded('fieldterminator', { label: 'Field terminator' }),
  lineEnd: expanded('lineterminated', { label: 'Row terminator' }),
  codePage: text('codepage', { label: 'Code page', default: 'OEM', suggestions: ['ACP', 'OEM', 'RAW', 'Specific'] }),
  specificCodePage: usedIf(
    ({ codePage }: { codePage: string }) => codePage === 'Specific',
    expanded('specificcodepage', { label: 'Specific code page' }),
  ),
  formatFile: expanded('formatfilename', { label: 'Format file' }),
  firesTriggers: flag('firetriggers', { label: 'Fire triggers' }),
  checksConstraints: flag('checkconstraints', { label: 'Check constraints' }),
  keepsNulls: flag('keepnulls', { label: 'Keep nulls' }),
  keepsIdentity: flag('keepidentity', { label: 'Keep identity' }),
  locksTable: flag('tablock', { label: 'Tablock' }),
  firstRow: integer('startfile', { label: 'Start at row', default: 0 }),
  lastRow: integer('endfile', { label: 'End at row', default: 0 }),
  orderBy: text('orderby', { label: 'Order by', names: 'column' }),
  direction: choice('orderdirection', ['Asc', 'Desc'], { label: 'Direction' }),
  errorFile: asOutput(expanded('errorfilename', { label: 'Error file' })),
  stampsErrorFile: flag('adddatetime', { label: 'Add datetime' }),
  mostErrors: integer('maxerrors', { label: 'Max errors', default: 0 }),
  batchSize: integer('batchsize', { label: 'Batch size', default: 0 }),
  rowsPerBatch: integer('rowsperbatch', { label: 'Rows per batch', default: 0 }),
  addsToResult: flag('addfiletoresult', { label: 'Add file to result filenames' }),
};

type Settings = SettingsOf<typeof schema>;

const hasFields = ({ fileType }: Settings): boolean => fileType.endsWith('char');

export function bulkInsertSql(table: string, file: string, settings: Settings): string {
  const { codePage, errorFile, orderBy } = settings;
  const options = {
    DATAFILETYPE: settings.fileType,
    FIELDTERMINATOR: hasFields(settings) && settings.separator,
    ROWTERMINATOR: settings.lineEnd,
    FIRSTROW: settings.firstRow,
    LASTROW: settings.lastRow,
    CODEPAGE: codePage === 'Specific' ? settings.specificCodePage : codePage,
    FORMATFILE: settings.formatFile,
    FIRE_TRIGGERS: settings.firesTriggers,
    KEEPNULLS: settings.keepsNulls,
    KEEPIDENTITY: settings.keepsIdentity,
    CHECK_CONSTRAINTS: settings.checksConstraints,
    TABLOCK: settings.locksTable,
    [`ORDER (${orderBy} ${settings.direction})`]: orderBy !== '',
    ERRORFILE: errorFile && stamped(errorFile, settings.stampsErrorFile ? '_yyyyMMdd_HHmmss' : '', false),
    MAXERRORS: settings.mostErrors,
    BATCHSIZE: settings.batchSize,
    ROWS_PER_BATCH: settings.rowsPerBatch,
  };
  const clauses = Object.entries(options).flatMap(([name, value]) => {
    if (typeof value === 'number') return value > 0 ? `${name} = ${value}` : [];
    if (typeof value === 'string') return value ? `${name} = ${quotedText(value)}` : [];
    return value ? name : [];
  });
  return `BULK INSERT ${table} FROM ${quotedText(file)} WITH (${clauses.join(', ')})`;
}

export default defineEntry({
  type: 'MSSQL_BULK_LOAD',
  name: 'Bulk load into MSSQL',
  summary: 'Has SQL Server load a file into a table, with BULK INSERT.',
  differences: [
    'A last row does not cancel the first row, and a specific code page and the type widechar reach the server.',
    'The name of the table is quoted where it must be, and quotes in the other settings stay text.',
  ],
  settings: schema,
  effects: (settings) => [readsFile(settings.file), usesTable(settings.truncates ? 'delete' : 'update', settings)],
  verify(settings) {
    requireDialect(settings.connection, 'SQL Server');
    if (hasFields(settings) && !settings.separator) throw new Error('The field terminator is empty.');
  },
  async run({ settings, files, log, signal, addResultFile }) {
    const file = files.localPath(settings.file);
    requireFile(await files.find(file));
    const { count } = await withDatabase(settings.connection, { signal, log }, async (database) => {
      const table = await existingTable(database, settings.schema, settings.table);
      if (settings.truncates) await database.truncate(table);
      return database.execute(bulkInsertSql(table, file, settings));
    });
    log.basic(`Loaded ${file}: ${count} rows affected.`);
    if (settings.addsToResult) addResultFile(file);
    return true;
  },
});
