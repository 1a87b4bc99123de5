import { userSearch, type UserSearch } from '../../database/batch/user-search.js';
import { rowDecoder } from '../../database/encoding/cells.js';
import { collect } from '../../database/raw-query.js';
import { splitScript } from '../../database/sql/sql-text.js';
import type { Statement, StatementResult } from '../../database/statement.js';
import {
  choosesRows,
  connection,
  defineStep,
  fieldName,
  flag,
  list,
  required,
  runsSql,
  text,
} from '../../sdk/index.js';
import { joined, nullRow } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { rowStatements } from '../shared/database/row-statements.js';
import { resultLimitSetting, sqlOf } from '../shared/database/sql-setting.js';
import { inputNames } from '../shared/get-fields.js';
import { fractionsDifference, unlimitedTextDifference } from '../shared/database/differences.js';

export default defineStep({
  type: 'DBJoin',
  name: 'Database join',
  kind: 'transform',
  traits: ['ignores batches', 'has independent copies'],
  summary: 'Runs a query for each row, and joins the row to each result.',
  differences: [fractionsDifference, unlimitedTextDifference],
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    sql: required(text('sql', { label: 'SQL', language: 'sql' })),
    expandsVariables: flag('replace_vars', { label: 'Replace variables' }),
    isOuter: flag('outer_join', { label: 'Outer join', about: 'Keeps a row for which the query finds nothing.' }),
    limit: resultLimitSetting,
    parameters: list(
      'parameter/field',
      { name: required(fieldName('name', { label: 'Parameter fieldname' })) },
      {
        label: 'The parameters to use',
        about: 'The fields whose values fill the question marks, in order.',
        getFields: inputNames,
      },
    ),
  },
  effects: (settings, variables) => [runsSql('read', settings.connection, { sql: sqlOf(settings, variables) })],
  flow: choosesRows,
  keepsLazy: true,
  async checkFields({ settings, variables }) {
    const { requirePlaceholders } = await import('../shared/database/placeholders.js');
    await requirePlaceholders(settings.connection, sqlOf(settings, variables), settings.parameters.length);
  },
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: () => undefined,
  async expectedLayout({ settings, variables, input, describer }) {
    const parameters = settings.parameters.map(({ name }) => input.find(name).field);
    const sql = sqlOf(settings, variables);
    const fields = await describer?.query(settings.connection, sql, parameters);
    return fields && input.add(...fields);
  },
  create({ settings, input, variables, started: database, step }) {
    const sql = sqlOf(settings, variables);
    const limit = Math.max(settings.limit, 0);
    const parameters = settings.parameters.map(({ name }) => input.find(name));
    const bind = database.binder(parameters);
    let result: { width: number; decode: ReturnType<typeof rowDecoder> } | undefined;
    let search: UserSearch | undefined;

    const statementOf = (row: Row, query = sql): Statement => ({ sql: query, parameters: bind(row), limit });
    function runQuery(statement: Statement): Promise<StatementResult> {
      database.noteStatement(statement.sql);
      return database.exclusively(() => collect(database.session, statement));
    }

    function matchesIn({ columns, chunks }: StatementResult): Row[] {
      if (!result) {
        const format = database.format(columns, true);
        result = { width: columns.length, decode: rowDecoder(format) };
        search = userSearch(database, { sql, limit, format, bind }, parameters);
        step.announce(input.add(...format.fields));
      }
      const matches: Row[] = [];
      for (const chunk of chunks) result.decode(chunk, (found) => matches.push(found));
      return matches;
    }

    return rowStatements(step, database, {
      code: 'DBJOIN001',
      alone: (row) => runQuery(statementOf(row)).then(matchesIn),
      statements: (row) => [statementOf(row)],
      fromResults: (_, [found]) => matchesIn(found),
      combined: async (rows) => search?.(rows),
      put(row, matches) {
        // Kettle counts each attempt to fetch a result, the last one too.
        step.counters.input += Math.min(matches.length + 1, limit || Infinity);
        for (const match of matches) step.put(joined(row, match, result?.width));
        if (!matches.length && settings.isOuter) step.put(joined(row, nullRow(result?.width ?? 0)));
      },
      /**
       * If no row came, later steps may still need the layout, such as for a header. It is no error if the query cannot
       * give it.
       */
      async end() {
        if (result || !step.hasTargets) return;
        const empty = `SELECT * FROM (${splitScript(sql, database.dialect.syntax)[0]}\n) result WHERE 1 = 0`;
        await database
          .guarded(() => runQuery(statementOf(nullRow(input.size), empty)))
          .then(matchesIn, () => step.announce(input));
      },
    });
  },
});
