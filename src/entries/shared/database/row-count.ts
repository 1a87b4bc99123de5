import { withDatabase } from '../../../database/database.js';
import type { Variables } from '../../../project/variables.js';
import {
  choice,
  flag,
  runsSql,
  text,
  usedIf,
  usesTable,
  type Effect,
  type EntryContext,
  type ResultRow,
  type SettingsOf,
} from '../../../sdk/index.js';
import { tableSettings } from './table-settings.js';

const conditions = {
  rows_count_equal: (count: number, limit: number) => count === limit,
  rows_count_different: (count: number, limit: number) => count !== limit,
  rows_count_smaller: (count: number, limit: number) => count < limit,
  rows_count_smaller_equal: (count: number, limit: number) => count <= limit,
  rows_count_greater: (count: number, limit: number) => count > limit,
  rows_count_greater_equal: (count: number, limit: number) => count >= limit,
};

export const rowCountSettings = {
  ...tableSettings,
  table: { ...tableSettings.table, isRequired: false },
  condition: choice('success_condition', Object.keys(conditions) as (keyof typeof conditions)[], {
    label: 'Success when rows count',
    otherwise: 'rows_count_equal',
    choiceLabels: {
      rows_count_equal: '=',
      rows_count_different: '<>',
      rows_count_smaller: '<',
      rows_count_smaller_equal: '<=',
      rows_count_greater: '>',
      rows_count_greater_equal: '>=',
    },
  }),
  usesQuery: flag('is_custom_sql', {
    label: 'Custom SQL',
    about: 'Counts the rows that the query gives, and not those of the table.',
  }),
  sql: usedIf(
    ({ usesQuery }: { usesQuery: boolean }) => usesQuery,
    text('custom_sql', { label: 'SQL Script', language: 'sql' }),
  ),
  expandsVariables: usedIf(
    ({ usesQuery }: { usesQuery: boolean }) => usesQuery,
    flag('is_usevars', { label: 'Use variable substitution' }),
  ),
  addsRows: usedIf(
    ({ usesQuery }: { usesQuery: boolean }) => usesQuery,
    flag('add_rows_result', { label: 'Add rows to result' }),
  ),
  clearsRows: flag('clear_result_rows', { label: 'Clear list of result rows before execution' }),
};

type Settings = SettingsOf<typeof rowCountSettings> & { limit: number };

const queryOf = ({ sql, expandsVariables }: Settings, variables: Variables): string =>
  expandsVariables ? variables.expand(sql) : sql;

export const rowCountEffects = (settings: Settings, variables: Variables): Effect[] => [
  settings.usesQuery
    ? runsSql('read', settings.connection, { sql: queryOf(settings, variables), givesRows: settings.addsRows })
    : usesTable('read', settings),
];

export function verifyRowCount({ usesQuery, sql, table }: Settings): void {
  if (!(usesQuery ? sql : table)) throw new Error(usesQuery ? 'The entry has no SQL.' : 'No table is named.');
}

/** Counts the rows of the table or query. It also gives the query's rows if they are to be added to the result. */
export function countRows({
  settings,
  variables,
  result,
  log,
  signal,
  job,
}: EntryContext<Settings>): Promise<{ count: number; isMet: boolean; rows: ResultRow[] }> {
  const { usesQuery, schema, table } = settings;
  return withDatabase(settings.connection, { signal, log, run: job }, async (database) => {
    if (usesQuery && settings.clearsRows) result.rows = [];
    const sql = queryOf(settings, variables);
    let count: number;
    let rows: ResultRow[] = [];
    if (!usesQuery) {
      const found = await database.query(`SELECT count(*) FROM ${database.names.table(schema, table)}`);
      count = Number(found.layout.columns[0].readerAs('Integer')(found.rows[0]));
    } else if (settings.addsRows) {
      const found = await database.query(sql);
      rows = found.rows.map((row) => ({ layout: found.layout, row }));
      count = rows.length;
    } else {
      count = (await database.execute(sql)).count;
    }
    return { count, isMet: conditions[settings.condition](count, settings.limit), rows };
  });
}
