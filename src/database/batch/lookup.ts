import type { Field } from '../../values/field.js';
import { placesInOrder } from '../../values/radix-sort.js';
import type { Row } from '../../values/value.js';
import { rowDecoder } from '../cells.js';
import type { SqlColumn } from '../columns.js';
import { collect } from '../raw-query.js';
import type { Ask } from './abilities.js';
import type { Table } from './table.js';
import { markedWhere, operandsOf, type Test } from './terms.js';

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
  readonly many?: (rows: readonly Row[], ask: Ask) => Promise<Found[]>;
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
  tests: readonly Test[],
  options: {
    orderBy?: string;
    countsMatches?: boolean;
    /** Of several matches, the first depends on the query's plan. With this, such a row gets its own query. */
    settlesTiesAlone?: boolean;
  } = {},
): Promise<Lookup> {
  const { database } = table;
  const columns = columnNames.map((name) => database.names.quote(name)).join(', ') || '1';
  const orderBy = options.orderBy?.trim() ? ` ORDER BY ${options.orderBy}\n` : '';
  const limit = options.countsMatches ? 2 : 1;
  const { format } = await database.query(`SELECT ${columns} FROM ${table.name} WHERE 1 = 0`);
  const decode = rowDecoder(format);
  const where = markedWhere(tests);
  const sql = `SELECT ${columns} FROM ${table.name} WHERE ${where.sql}${orderBy}${database.dialect.limitSql?.(limit) ?? ''}`;
  const most = options.settlesTiesAlone ? 2 : limit;
  const search = table.batch?.searcher({ table: table.name, columns, tests, orderBy, limit: most, format });
  const firstKey = operandsOf(tests).at(0)?.index ?? 0;
  const added = (earlier: Found, match: Row, counts: boolean): Row => (!earlier ? match : counts ? SEVERAL : earlier);

  const askAlone: Ask = (query) => database.exclusively(() => collect(database.session, query));

  async function one(row: Row, ask = askAlone): Promise<Found> {
    const { pieces } = await ask({ sql, parameters: where.bind(row), limit: database.dialect.limitSql ? 0 : limit });
    let found: Found = null;
    for (const piece of pieces) decode(piece, (match) => (found = added(found, match, limit > 1)));
    return found;
  }

  return {
    fields: format.fields,
    columns: format.columns,
    one,
    many:
      search &&
      (async (rows, ask) => {
        const found = new Array<Found>(rows.length).fill(null);
        const order = keyOrder(rows, firstKey);
        await search(
          rows.map((_, i) => rows[order[i]]),
          (position, match) => (found[order[position]] = added(found[order[position]], match, most > 1)),
          ask,
        );
        if (most > limit)
          for (let at = 0; (at = found.indexOf(SEVERAL, at)) >= 0;) found[at] = await one(rows[at], ask);
        return found;
      }),
  };
}
