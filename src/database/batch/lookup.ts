import type { Field } from '../../values/field.js';
import { placesInOrder } from '../../values/radix-sort.js';
import type { Row } from '../../values/value.js';
import { rowDecoder } from '../encoding/cells.js';
import type { SqlColumn } from '../encoding/columns.js';
import { collect } from '../raw-query.js';
import type { Statement } from '../statement.js';
import { searchByRuns } from './key-runs.js';
import { LookupQueries, type RunInTurn } from './lookup-queries.js';
import { searchByNullPattern } from './null-patterns.js';
import { orderOf } from './order.js';
import type { Table } from './table.js';
import { whereWithPlaceholders, operandsOf, type Condition } from './terms.js';

/** A row's first match, or null if it has none. A match may have more values after the wanted ones. */
export type Found = Row | null;

/** Stands for the match of a row that has several matches, if they are counted. */
export const SEVERAL: Row = [];

/** A SELECT that is done for each of many rows. */
export interface Lookup {
  /** The fields of the wanted columns. */
  readonly fields: readonly Field[];
  readonly columns: readonly SqlColumn[];
  one(row: Row): Promise<Found>;
  /** It is missing if the rows must be looked up one by one. */
  readonly many?: (rows: readonly Row[], turn: RunInTurn) => Promise<Found[]>;
}

/** Sorts the indexes of rows by a key, if that is a 32-bit number. A server finds sorted keys up to twice as fast. */
function keyOrder(rows: readonly Row[], index: number): Int32Array {
  const keys = new Int32Array(rows.length);
  for (let at = 0; at < rows.length; at++) {
    const key = rows[at][index];
    if (typeof key === 'number') keys[at] = key;
  }
  return placesInOrder(keys);
}

export async function lookupIn(
  table: Table,
  columnNames: readonly string[],
  conditions: readonly Condition[],
  { orderBy: orderText = '', countsMatches = false } = {},
): Promise<Lookup> {
  const { database } = table;
  const quoted = columnNames.map((name) => database.names.quote(name));
  const columns = quoted.join(', ') || '1';
  const orderBy = orderText.trim() ? ` ORDER BY ${orderText}\n` : '';
  const order = orderOf(orderText, table);
  const limit = countsMatches ? 2 : 1;
  const searched = [columns, ...(order?.columns ?? [])].join(', ');
  const { format } = await database.query(`SELECT ${searched} FROM ${table.name} WHERE 1 = 0`);
  const width = quoted.length || 1;
  const wanted = { ...format, columns: format.columns.slice(0, width), fields: format.fields.slice(0, width) };
  const decode = rowDecoder(wanted);
  const where = whereWithPlaceholders(conditions);
  // Unless the ORDER BY only lists columns, its text may have a limit of its own.
  const limitSql = (order && database.dialect.limitSql?.(limit)) ?? '';
  const sql = `SELECT ${columns} FROM ${table.name} WHERE ${where.sql}${orderBy}${limitSql}`;
  if (conditions.length) database.noteStatement(sql);
  const ownQuery = (row: Row): Statement => ({ sql, parameters: where.bind(row), limit: limitSql ? 0 : limit });

  function matchIn(chunks: Iterable<Buffer>): Found {
    let found: Found = null;
    for (const chunk of chunks) decode(chunk, (match) => (found = found ? SEVERAL : match));
    return found;
  }

  /** Looks some rows up with their own queries. Rows with the same values share a query. */
  async function queryAlone(
    places: Set<number>,
    rows: readonly Row[],
    found: Found[],
    queries: LookupQueries,
  ): Promise<void> {
    const groups = new Map<string, number[]>();
    for (const at of places) {
      const key = JSON.stringify(where.bind(rows[at]));
      if (!groups.get(key)?.push(at)) groups.set(key, [at]);
    }
    const alike = [...groups.values()];
    const matches = (await queries.queryEach(alike.map(([at]) => ownQuery(rows[at])))).map(matchIn);
    alike.forEach((group, i) => group.forEach((at) => (found[at] = matches[i])));
  }

  /** If the order does not distinguish two matches, the server's query plan decides which comes first. */
  const mayBeAmbiguous = !countsMatches && quoted.length > 0 && !table.isUniqueBy(conditions);
  const wantedMatches = { table: table.name, columns: searched, orderBy, limit: mayBeAmbiguous ? 2 : limit, format };
  const general =
    order &&
    searchByNullPattern(conditions, (narrowed) =>
      table.batch?.searcher({ ...wantedMatches, conditions: narrowed, isUnique: table.isUniqueBy(narrowed) }),
    );
  const search = general && searchByRuns(table, { ...wantedMatches, conditions }, general);
  const firstKey = operandsOf(conditions).at(0)?.index ?? 0;

  const many: Lookup['many'] =
    search &&
    (async (rows, turn) => {
      const queries = new LookupQueries(database.session, turn);
      const found = new Array<Found>(rows.length).fill(null);
      const places = keyOrder(rows, firstKey);
      const ambiguous = new Set<number>();
      const take = (position: number, match: Row): void => {
        const at = places[position];
        const first = found[at];
        if (!first) found[at] = match;
        else if (countsMatches) found[at] = SEVERAL;
        else if (mayBeAmbiguous && !order.distinguishes(first, match, width)) ambiguous.add(at);
      };
      await queries.search(
        search,
        rows.map((_, i) => rows[places[i]]),
        take,
      );
      await queryAlone(ambiguous, rows, found, queries);
      return found;
    });

  return {
    fields: wanted.fields,
    columns: wanted.columns,
    one: async (row) => matchIn((await database.exclusively(() => collect(database.session, ownQuery(row)))).chunks),
    many,
  };
}
