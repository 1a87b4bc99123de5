import type { Field } from '../../values/field.js';
import { placesInOrder } from '../../values/radix-sort.js';
import type { Row } from '../../values/value.js';
import { rowDecoder } from '../encoding/cells.js';
import type { SqlColumn } from '../encoding/columns.js';
import { collect } from '../raw-query.js';
import type { Statement } from '../statement.js';
import { Asker, type Turn } from './lookup-queries.js';
import { orderOf } from './order.js';
import type { Table } from './table.js';
import { whereWithPlaceholders, operandsOf, type Condition } from './terms.js';

/** A row's first match, which may have more values after the wanted ones; null if it has none. */
export type Found = Row | null;

/** Stands for the match of a row that has several, where they are counted. */
export const SEVERAL: Row = [];

/** A SELECT that is done for each of many rows. */
export interface Lookup {
  /** Those of the wanted columns. */
  readonly fields: readonly Field[];
  readonly columns: readonly SqlColumn[];
  one(row: Row): Promise<Found>;
  /** Missing where the rows must go one by one. */
  readonly many?: (rows: readonly Row[], turn: Turn) => Promise<Found[]>;
}

/** The rows' places by a key, where that is a 32-bit number. A server finds keys in order up to twice as fast. */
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
  // Any other text after ORDER BY may have a limit of its own.
  const limitSql = (order && database.dialect.limitSql?.(limit)) ?? '';
  const sql = `SELECT ${columns} FROM ${table.name} WHERE ${where.sql}${orderBy}${limitSql}`;
  if (conditions.length) database.logStatement(sql);
  const ownQuery = (row: Row): Statement => ({ sql, parameters: where.bind(row), limit: limitSql ? 0 : limit });

  function matchIn(chunks: Iterable<Buffer>): Found {
    let found: Found = null;
    for (const chunk of chunks) decode(chunk, (match) => (found = found ? SEVERAL : match));
    return found;
  }

  /** Gives some rows the matches that their own queries find. Rows with the same values share a query. */
  async function askAlone(places: Set<number>, rows: readonly Row[], found: Found[], asker: Asker): Promise<void> {
    const groups = new Map<string, number[]>();
    for (const at of places) {
      const key = JSON.stringify(where.bind(rows[at]));
      if (!groups.get(key)?.push(at)) groups.set(key, [at]);
    }
    const alike = [...groups.values()];
    const matches = (await asker.askEach(alike.map(([at]) => ownQuery(rows[at])))).map(matchIn);
    alike.forEach((group, i) => group.forEach((at) => (found[at] = matches[i])));
  }

  /** Of several matches that no order tells apart, the first depends on the plan that the server makes for the query. */
  const mayTie = !countsMatches && quoted.length > 0 && !table.isUniqueBy(conditions);
  const search =
    order &&
    table.batch?.searcher({
      table: table.name,
      columns: searched,
      conditions,
      orderBy,
      limit: mayTie ? 2 : limit,
      format,
    });
  const firstKey = operandsOf(conditions).at(0)?.index ?? 0;

  const many: Lookup['many'] =
    search &&
    (async (rows, turn) => {
      const asker = new Asker(database.session, turn);
      const found = new Array<Found>(rows.length).fill(null);
      const places = keyOrder(rows, firstKey);
      const tied = new Set<number>();
      const take = (position: number, match: Row): void => {
        const at = places[position];
        const first = found[at];
        if (!first) found[at] = match;
        else if (countsMatches) found[at] = SEVERAL;
        else if (mayTie && !order.tellsApart(first, match, width)) tied.add(at);
      };
      await search(
        rows.map((_, i) => rows[places[i]]),
        take,
        (query) => asker.ask(query),
      );
      await askAlone(tied, rows, found, asker);
      return found;
    });

  return {
    fields: wanted.fields,
    columns: wanted.columns,
    one: async (row) => matchIn((await database.exclusively(() => collect(database.session, ownQuery(row)))).chunks),
    many,
  };
}
