import type { Database } from '../../database/database.js';
import { rowDecoder } from '../../database/encoding/cells.js';
import type { SqlColumn } from '../../database/encoding/columns.js';
import { RowList } from '../../io/spill/row-list.js';
import { choosesRows, connection, defineStep, fieldName, flag, required, runsSql, text } from '../../sdk/index.js';
import { Layout, nullRow } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { rowStatements } from '../shared/database/row-statements.js';
import { resultLimitSetting } from '../shared/database/sql-setting.js';
import { storageOf } from '../shared/rows/storage.js';
import { unlimitedTextDifference } from '../shared/database/differences.js';

/** Adds the chunks of a result to a list. `end` checks that they fit the template, and gives the number of rows. */
function resultReader(
  database: Database,
  columns: SqlColumn[],
  template: Layout,
  found: RowList,
): { add(chunk: Buffer): void; end(): number } {
  const format = database.format(columns);
  const decode = rowDecoder(format);
  let count = 0;
  return {
    add: (chunk) =>
      decode(chunk, (row) => {
        count++;
        found.add(row);
      }),
    end() {
      const { fields } = format;
      const fits = fields.length === template.size && fields.every(({ type }, i) => type === template.fields[i].type);
      if (!count || fits) return count;
      throw new Error(`The query gives ${new Layout(fields).toString()}, but the template ${template.toString()}.`);
    },
  };
}

export default defineStep({
  type: 'DynamicSQLRow',
  name: 'Dynamic SQL row',
  kind: 'transform',
  summary: 'Joins each row to the result of the query that it holds.',
  differences: [
    unlimitedTextDifference,
    'A result of several rows that is used again gives each of them. Kettle repeats the first, or crashes.',
  ],
  settings: {
    connection: connection('connection', { label: 'Connection' }),
    sqlField: required(fieldName('sql_fieldname', { label: 'SQL field name' })),
    template: text('sql', {
      label: 'Template SQL (to retrieve Meta data)',
      about: 'A query with the same columns as the queries in the rows. The new fields are taken from it.',
      language: 'sql',
    }),
    expandsVariables: flag('replace_vars', { label: 'Replace variables' }),
    limit: resultLimitSetting,
    keepsUnmatched: flag('outer_join', {
      label: 'Outer join',
      about: 'Keeps a row for which the query finds nothing.',
    }),
    reusesResult: flag('query_only_on_change', {
      label: 'Query only on parameters change',
      about: 'A query that is the same as the one before is not run again.',
    }),
  },
  effects: ({ connection }) => [runsSql('read', connection)],
  flow: choosesRows,
  verify({ template }) {
    if (!template.trim()) throw new Error('The step has no template SQL.');
  },
  keepsLazy: true,
  start: ({ settings, step }) => step.connect(settings.connection),
  layout: () => undefined,
  async expectedLayout({ settings: { connection, template, expandsVariables }, variables, input, describer }) {
    const sql = expandsVariables ? variables.expand(template) : template;
    const fields = await describer?.query(connection, sql);
    return fields && input.add(...fields);
  },
  async create({ settings, input, variables, started: database, step }) {
    const expand = (sql: string): string => (settings.expandsVariables ? variables.expand(sql) : sql);
    const sqlOf = input.find(settings.sqlField).readerAs('String');
    const limit = Math.max(0, settings.limit);
    const found = new RowList(storageOf(step));
    let previous: string | undefined;

    async function describe(): Promise<Layout> {
      const { format } = await database.query({ sql: expand(settings.template), limit: 1 });
      const { fields } = database.format(format.columns, true);
      step.announce(input.add(...fields));
      return new Layout(fields);
    }

    const template = (await step.input.hasRows()) ? await describe() : Layout.empty;

    function queryOf(row: Row): string {
      const sql = expand(sqlOf(row) ?? '');
      if (!sql) throw new Error(`The field "${settings.sqlField}" is empty.`);
      return sql;
    }

    function startResult(columns: SqlColumn[]): ReturnType<typeof resultReader> {
      found.clear();
      return resultReader(database, columns, template, found);
    }

    function endResult(sql: string, count: number): void {
      // Kettle counts each fetch, even the one that finds no more.
      step.counters.input += limit && count === limit ? count : count + 1;
      if (!count && settings.keepsUnmatched) found.add(nullRow(template.size));
      previous = sql;
    }

    return rowStatements<void>(step, database, {
      code: 'DynamicSQLRow001',
      async alone(row) {
        const sql = queryOf(row);
        if (settings.reusesResult && sql === previous) {
          step.counters.input++;
          return;
        }
        previous = undefined;
        // The step's signal is not needed, since stopping the run cancels the connection.
        await database.stream({ sql, limit }, new AbortController().signal, async (columns, chunks) => {
          const reader = startResult(columns);
          for await (const chunk of chunks) reader.add(chunk);
          endResult(sql, reader.end());
        });
      },
      statements(row, before) {
        const sql = queryOf(row);
        const mayReuse = settings.reusesResult && (sql === previous || (before && sql === queryOf(before)));
        return mayReuse || !/^\s*select\b/i.test(sql) ? undefined : [{ sql, limit }];
      },
      fromResults(row, [{ columns, chunks }]) {
        previous = undefined;
        const reader = startResult(columns);
        for (const chunk of chunks) reader.add(chunk);
        endResult(queryOf(row), reader.end());
      },
      explain(error) {
        previous = undefined;
        return error;
      },
      async put(row) {
        for (const match of found) {
          step.put([...row, ...match]);
          if (step.isFull) await step.flush();
        }
      },
    });
  },
});
