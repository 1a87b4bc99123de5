import type { Database } from '../../database/database.js';
import { runScript } from '../../database/script.js';
import { connection, defineStep, fieldName, flag, list, required, runsSql, text, usedIf } from '../../sdk/index.js';
import { Layout, type Column } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { rowScripts } from '../shared/database/row-scripts.js';
import { rowStatements } from '../shared/database/row-statements.js';
import { countFields, countSettings, countValues } from '../shared/database/script-counts.js';
import { sqlOf } from '../shared/database/sql-setting.js';
import { inputNames } from '../shared/get-fields.js';

/** Matches a question mark in a place where no value can stand. A row may then give the name of a table. */
const PASTES_NAME = /(?<![=<>(,'%+*/-]\s*)\?/;

/** Puts a row's values in place of the question marks, even those inside quotes. */
function valuePaster(sql: string, columns: Column[], quoting: Database | undefined): (row: Row) => string {
  const [first, ...parts] = sql.split('?');
  if (parts.length > columns.length)
    throw new Error(`The SQL has ${parts.length} question marks, but ${columns.length} fields are named for them.`);
  const readers = columns.map((column) => {
    const read = column.readerAs('String');
    const isQuoted = quoting && column.field.type === 'String';
    return (row: Row) => (isQuoted ? quoting.session.literal(read(row) ?? '') : (read(row) ?? ''));
  });
  return (row) => parts.reduce((script, part, i) => script + readers[i](row) + part, first);
}

export default defineStep({
  type: 'ExecSQL',
  name: 'Execute SQL script',
  kind: 'transform',
  summary: 'Runs an SQL script, either once before any row moves, or once for each row.',
  differences: ['With quoting on, backslashes are escaped too, so a value cannot end its own quotes.'],
  settings: {
    connection: connection('connection', { label: 'Connection', inject: 'CONNECTIONNAME' }),
    sql: text('sql', { label: 'SQL script to execute', inject: 'SQL', language: 'sql' }),
    expandsVariables: flag('replace_variables', { label: 'Variable substitution', inject: 'REPLACE_VARIABLES' }),
    forEachRow: flag('execute_each_row', { label: 'Execute for each row', inject: 'EXECUTE_FOR_EACH_ROW' }),
    isSingle: flag('single_statement', {
      label: 'Execute as a single statement',
      inject: 'EXECUTE_AS_SINGLE_STATEMENT',
    }),
    binds: usedIf(
      ({ forEachRow }: { forEachRow: boolean }) => forEachRow,
      flag('set_params', {
        label: 'Bind parameters',
        inject: 'BIND_PARAMETERS',
        about: 'Sends the values as parameters. Otherwise they are pasted into the SQL text.',
      }),
    ),
    quotesStrings: usedIf(
      ({ forEachRow }: { forEachRow: boolean }) => forEachRow,
      flag('quoteString', { label: 'Quote Strings', inject: 'QUOTE_STRINGS' }),
    ),
    arguments: usedIf(
      ({ forEachRow }: { forEachRow: boolean }) => forEachRow,
      list(
        'arguments/argument',
        { name: required(fieldName('name', { label: 'Field name to be used as argument', inject: 'PARAMETER_NAME' })) },
        {
          label: 'Parameters',
          about: 'The fields whose values fill the question marks, in order.',
          getFields: inputNames,
        },
      ),
    ),
    ...countSettings,
  },
  effects(settings, variables) {
    const { connection, forEachRow, binds } = settings;
    const sql = sqlOf(settings, variables);
    if (forEachRow && !binds && PASTES_NAME.test(sql)) return [runsSql('write', connection)];
    return [runsSql('write', connection, { sql, once: !forEachRow })];
  },
  flow: ({ forEachRow }) => (forEachRow ? { decides: [] } : { keeps: [] }),
  keepsLazy: true,
  async checkFields({ settings, input, variables }) {
    if (!settings.forEachRow) return;
    const sql = sqlOf(settings, variables);
    const columns = settings.arguments.map(({ name }) => input.find(name));
    if (!settings.binds) valuePaster(sql, columns, undefined);
    else if (!/;\s*\S/.test(sql)) {
      const { requirePlaceholders } = await import('../shared/database/placeholders.js');
      await requirePlaceholders(settings.connection, sql, columns.length);
    }
  },
  async start({ settings, step }) {
    const sql = sqlOf(settings, step.variables);
    const database = await step.connect(settings.connection);
    const counts = settings.forEachRow ? undefined : await runScript(database, sql, { isSingle: settings.isSingle });
    return { database, sql, counts };
  },
  layout: ({ settings, input }) => (settings.forEachRow ? input : Layout.empty).add(...countFields(settings)),
  create({ settings, input, started: { database, sql, counts }, step }) {
    if (counts) return { run: () => step.send([countValues(settings, counts)]) };
    const { binds, isSingle } = settings;
    const columns = settings.arguments.map(({ name }) => input.find(name));
    const bind = database.binder(binds ? columns : []);
    const scriptOf = binds ? () => sql : valuePaster(sql, columns, settings.quotesStrings ? database : undefined);
    return rowStatements(step, database, {
      ...rowScripts(database, isSingle, scriptOf, bind),
      code: 'ExecSQL001',
      put: (row, touched) => step.put([...row, ...countValues(settings, touched)]),
    });
  },
});
