import { rowDecoder } from '../../database/cells.js';
import type { Database } from '../../database/database.js';
import { defineStep } from '../../engine/define-step.js';
import { connection, fieldName, flag, integer, text } from '../../engine/settings.js';
import { RowList } from '../../files/held/row-list.js';
import { Layout, nullRow } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { connect } from '../database/shared/connect.js';
import { databaseRows } from '../database/shared/row-errors.js';
import { storageOf } from '../rows/shared/storage.js';

/** Adds a query's rows to a list, and checks that they fit the template. */
async function read(database: Database, sql: string, limit: number, template: Layout, found: RowList): Promise<number> {
  let count = 0;
  // Its own signal: a stopped run cancels the connection.
  await database.stream({ sql, limit }, new AbortController().signal, async (columns, pieces) => {
    const format = database.format(columns);
    const decode = rowDecoder(format);
    for await (const piece of pieces) decode(piece, (row) => (count++, found.add(row)));
    const given = new Layout(format.fields);
    const fits = given.size === template.size && given.fields.every(({ type }, i) => type === template.fields[i].type);
    if (count && !fits)
      throw new Error(`The query gives ${given.toString()}, but the template ${template.toString()}.`);
  });
  return count;
}

export default defineStep({
  type: 'DynamicSQLRow',
  summary: 'Joins each row to the result of the query that it holds.',
  settings: {
    connection: connection('connection'),
    sqlField: fieldName('sql_fieldname'),
    template: text('sql', { about: 'A query with the same columns, from which the added fields are taken.' }),
    expandsVariables: flag('replace_vars'),
    limit: integer('rowlimit', { default: 0, about: 'The most matches for each row; 0 is all.' }),
    keepsUnmatched: flag('outer_join'),
    reusesResult: flag('query_only_on_change', { about: 'A query that is the same as the last is not run again.' }),
  },
  verify({ template }) {
    if (!template.trim()) throw new Error('The step has no template SQL.');
  },
  start: ({ settings, step }) => connect(step, settings.connection),
  layout: () => undefined,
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

    async function lookUp(row: Row, added: Layout): Promise<void> {
      const sql = expand(sqlOf(row) ?? '');
      if (!sql) throw new Error(`The field "${settings.sqlField}" is empty.`);
      if (settings.reusesResult && sql === previous) return void step.counters.input++;
      previous = undefined;
      found.clear();
      const count = await read(database, sql, limit, added, found);
      // Kettle counts each fetch, even the one that finds no more.
      step.counters.input += limit && count === limit ? count : count + 1;
      if (!count && settings.keepsUnmatched) found.add(nullRow(added.size));
      previous = sql;
    }

    const template = (await step.input.hasRows()) ? await describe() : Layout.empty;
    const query = databaseRows(step, database, 'DynamicSQLRow001', (row) => lookUp(row, template).then(() => row));
    return {
      async slowRow(row) {
        if (!(await query.slowRow(row))) return;
        for (const match of found) {
          step.put([...row, ...match]);
          if (step.isFull) await step.flush();
        }
      },
    };
  },
});
