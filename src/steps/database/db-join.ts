import { rowDecoder, type RowFormat } from '../../database/cells.js';
import { collect } from '../../database/raw-query.js';
import { splitScript } from '../../database/sql-text.js';
import { defineStep } from '../../engine/define-step.js';
import { connection, fieldName, flag, integer, list, text } from '../../engine/settings.js';
import { nullRow } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { connect } from './shared/connect.js';
import { rejectRow } from './shared/row-errors.js';

export default defineStep({
  type: 'DBJoin',
  summary: 'Runs a query for each row, and joins the row to each result.',
  settings: {
    connection: connection('connection'),
    sql: text('sql'),
    expandsVariables: flag('replace_vars'),
    isOuter: flag('outer_join'),
    limit: integer('rowlimit', { default: 0, about: 'The most results for each row; 0 is all.' }),
    parameters: list('parameter/field', { name: fieldName('name') }),
  },
  start: ({ settings, step }) => connect(step, settings.connection),
  layout: () => undefined,
  create({ settings, input, variables, started: database, step }) {
    const sql = settings.expandsVariables ? variables.expand(settings.sql) : settings.sql;
    const limit = Math.max(settings.limit, 0);
    const bind = database.binder(settings.parameters.map(({ name }) => input.find(name)));
    let result: { format: RowFormat; decode: ReturnType<typeof rowDecoder> } | undefined;

    async function ask(query: string, row: Row): Promise<Row[]> {
      const send = (): ReturnType<typeof collect> =>
        collect(database.session, { sql: query, parameters: bind(row), limit });
      const { columns, pieces } = await database.exclusively(() =>
        step.hasErrorHop ? database.guarded(send) : send(),
      );
      if (!result) {
        const format = database.format(columns, true);
        result = { format, decode: rowDecoder(format) };
        step.announce(input.add(...format.fields));
      }
      const joined: Row[] = [];
      for (const piece of pieces) result.decode(piece, (found) => joined.push(row.concat(found)));
      // Kettle counts each attempt to fetch a result, the last one too.
      step.counters.input += query === sql ? Math.min(joined.length + 1, limit || Infinity) : 0;
      return joined.length || !settings.isOuter ? joined : [row.concat(nullRow(columns.length))];
    }

    return {
      async slowRow(row) {
        const joined = await ask(sql, row).catch((error: unknown) => rejectRow(step, row, error, 'DBJOIN001'));
        for (const each of joined ?? []) step.put(each);
      },
      /** Without rows, the next steps may still need the layout, for a header. It is no fault if it cannot be had. */
      async end() {
        if (result || !step.hasTargets) return;
        const empty = `SELECT * FROM (${splitScript(sql, database.dialect.syntax)[0]}\n) result WHERE 1 = 0`;
        await database.guarded(() => ask(empty, nullRow(input.size))).catch(() => step.announce(input));
      },
    };
  },
});
