import type { Database } from '../../database/database.js';
import {
  asOutput,
  choice,
  connection,
  defineStep,
  expanded,
  flag,
  integer,
  path,
  required,
  text,
  usesTable,
  writesFile,
} from '../../sdk/index.js';
import { UnsupportedError } from '../../values/errors.js';
import { sameName } from '../../values/names.js';
import { columnFields, readsValueFields } from '../shared/database/keyed-settings.js';
import { insertingLoad, insertsDifference, loadedSlot, loaderOnly, mappingList } from '../shared/sql/inserting-load.js';

async function requireEmpty(database: Database, table: string): Promise<void> {
  const { rows } = await database.query({ sql: `SELECT 1 FROM ${table}`, limit: 1 });
  if (rows.length) throw new Error(`The load action is INSERT, but the table ${table} is not empty.`);
}

/** What each of SQL*Loader's actions does to the table first. */
const preparations = {
  APPEND: undefined,
  INSERT: requireEmpty,
  REPLACE: (database: Database, table: string) => database.execute(`DELETE FROM ${table}`),
  TRUNCATE: (database: Database, table: string) => database.truncate(table),
};

export default defineStep({
  type: 'OraBulkLoader',
  name: 'Oracle bulk loader',
  kind: 'sink',
  summary: 'Loads rows into an Oracle table, without SQL*Loader.',
  differences: [
    `${insertsDifference} So triggers fire and constraints are checked, also with direct path.`,
    'No control, data or log file is written.',
    'A load that is given up always fails the step. Refused rows are named in the log, and go to the bad file only if one is named.',
  ],
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    schema: expanded('schema', { label: 'Target schema', names: 'schema' }),
    table: required(expanded('table', { label: 'Target table', names: 'table' })),
    method: choice('load_method', ['AUTO_END', 'AUTO_CONCURRENT', 'MANUAL'], {
      label: 'Load method',
      choiceLabels: {
        AUTO_END: 'Load at the end',
        AUTO_CONCURRENT: 'Load as rows come',
        MANUAL: 'Only write the files',
      },
    }),
    action: choice('load_action', ['APPEND', 'INSERT', 'REPLACE', 'TRUNCATE'], { label: 'Load action' }),
    mostErrors: integer('errors', { label: 'Maximum errors', default: 50 }),
    commitSize: integer('commit', { label: 'Commit', default: 100_000 }),
    badFile: asOutput(path('bad_file', { label: 'Bad file' })),
    failsOnWarning: flag('fail_on_warning', { label: 'Fail on warning', about: 'Any refused row fails the step.' }),
    otherName: expanded('dbname_override', {
      label: 'DB Name Override',
      about:
        "It is refused unless it names the connection's own database, or the connection is pointed at another server.",
    }),
    mappings: mappingList({
      dateMask: text('date_mask', {
        label: 'Date mask',
        about: 'A Date keeps its time only with DATETIME.',
        suggestions: ['DATE', 'DATETIME'],
      }),
    }),
    program: loaderOnly('sqlldr', 'Sqlldr path'),
    controlFile: loaderOnly('control_file', 'Control file'),
    dataFile: loaderOnly('data_file', 'Data file'),
    logFile: loaderOnly('log_file', 'Log file'),
    isDirect: loaderOnly('direct_path', 'Direct path'),
  },
  effects: (settings) => [
    usesTable(settings.action === 'REPLACE' ? 'delete' : 'update', settings, {
      writes: columnFields(settings.mappings),
    }),
    ...(settings.badFile ? [writesFile(settings.badFile)] : []),
  ],
  flow: ({ mappings }) => readsValueFields({ values: mappings }),
  verify({ method, otherName, connection }) {
    const service = otherName.trim().split('/').at(-1) ?? '';
    if (service && !connection.url && !sameName(service, connection.database.replace(/^\//, '')))
      throw new UnsupportedError(
        `Loading into "${otherName}" (the setting "dbname_override")`,
        'Empty it, and choose a connection to that database.',
      );
    if (method === 'MANUAL')
      throw new UnsupportedError(
        'The manual load method',
        'Choose an automatic one, or write the file with Text file output.',
      );
  },
  start: ({ settings, step }) => step.connect(settings.connection),
  create({ settings, input, started: database, step }) {
    const preparation = preparations[settings.action];
    return insertingLoad(step, database, {
      ...settings,
      columns: settings.mappings.map(({ column, name, dateMask }) => {
        const source = input.find(name || column);
        return [column, loadedSlot(source, source.field.type === 'Date' && dateMask !== 'DATETIME')];
      }),
      prepare: preparation && ((table) => preparation(database, table)),
      mostRefused: settings.failsOnWarning ? 0 : settings.mostErrors,
      refusedFile: settings.badFile,
    });
  },
});
