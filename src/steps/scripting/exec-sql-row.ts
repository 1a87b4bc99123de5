import { readScript, runScript } from '../../database/script.js';
import {
  connection,
  defineStep,
  fieldName,
  flag,
  integer,
  readsFile,
  required,
  rowForRow,
  runsSql,
} from '../../sdk/index.js';
import type { Row } from '../../values/value.js';
import { rowScripts } from '../shared/database/row-scripts.js';
import { rowStatements } from '../shared/database/row-statements.js';
import { countFields, countSettings, countValues } from '../shared/database/script-counts.js';

export default defineStep({
  type: 'ExecSQLRow',
  name: 'Execute row SQL script',
  kind: 'transform',
  traits: ['ignores batches'],
  summary: 'Runs the SQL that each row holds, or that is in the file it names.',
  differences: ['On PostgreSQL, a row that takes the error hop does not undo the work of other rows.'],
  settings: {
    connection: connection('connection', { label: 'Connection', inject: 'CONNECTION_NAME' }),
    sqlField: required(fieldName('sql_field', { label: 'SQL field name', inject: 'SQL_FIELD_NAME' })),
    commitSize: integer('commit', {
      label: 'Commit',
      default: 0,
      inject: 'COMMIT_SIZE',
      about: 'The number of rows between commits. With 0, each statement is committed.',
    }),
    namesFile: flag('sqlFromfile', { label: 'Read SQL from file', inject: 'READ_SQL_FROM_FILE' }),
    isSingle: flag('sendOneStatement', {
      label: 'Send a single statement',
      default: true,
      inject: 'SEND_SINGLE_STATEMENT',
    }),
    updated: { ...countSettings.updated, inject: 'UPDATE_STATS' },
    inserted: { ...countSettings.inserted, inject: 'INSERT_STATS' },
    deleted: { ...countSettings.deleted, inject: 'DELETE_STATS' },
    read: { ...countSettings.read, inject: 'READ_STATS' },
  },
  effects: ({ connection, namesFile }) => [runsSql('write', connection), ...(namesFile ? [readsFile()] : [])],
  flow: rowForRow,
  keepsLazy: true,
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: ({ settings, input }) => input.add(...countFields(settings)),
  create({ settings, input, started: database, step }) {
    const { commitSize, isSingle } = settings;
    const read = input.find(settings.sqlField).readerAs('String');
    let done = 0;

    function textOf(row: Row): string {
      const text = read(row);
      if (!text) throw new Error(`The field "${settings.sqlField}" is empty.`);
      return text;
    }

    const fromFiles = {
      async alone(row: Row) {
        return runScript(database, await readScript(step.files, textOf(row), database.dialect.syntax), { isSingle });
      },
      statements: () => undefined,
    };

    return rowStatements(step, database, {
      ...rowScripts(database, isSingle, textOf),
      ...(settings.namesFile && fromFiles),
      code: 'ExecSQLRow001',
      // As in Kettle, the first commit comes after the first row.
      async prepare() {
        if (commitSize < 1) return Infinity;
        await database.begin();
        return 1 + ((commitSize - (done % commitSize)) % commitSize);
      },
      put(row, counts) {
        const put = (): void => step.put([...row, ...countValues(settings, counts)]);
        return commitSize > 0 && done++ % commitSize === 0 ? database.commit().then(put) : put();
      },
    });
  },
});
