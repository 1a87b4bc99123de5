import type { Column } from '../../values/layout.js';
import { rowMaker } from '../../values/unroll.js';
import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import { isFatal } from '../errors.js';
import { rowsIn } from '../raw-query.js';
import { keyedQueryOf, keyedSearch } from './keyed-query.js';
import { inTurnOn, LookupQueries } from './lookup-queries.js';
import type { BatchSearch, UserQuery } from './support.js';

/** Gives the matches of each row, or undefined if each must have its own query. A match may have more values. */
export type UserSearch = (rows: readonly Row[]) => Promise<Row[][] | undefined>;

/** For fewer rows, reading the table's description would cost more than a lookup saves. */
const MIN_KEYED_ROWS = 100;

/** Runs a user's query for many rows at once. After a failure it declines, and the rows' own queries find the cause. */
export function userSearch(database: Database, query: UserQuery, parameters: readonly Column[]): UserSearch {
  const { sql, limit, format, bind } = query;
  const probeOf = rowMaker(parameters.map((column) => column.reader()));
  let untried = keyedQueryOf(sql);
  let keyed: BatchSearch | undefined;
  let general = database.session.batch?.userSearcher?.(query);

  async function matchesOf(search: BatchSearch, rows: readonly Row[], queries: LookupQueries): Promise<Row[][]> {
    const matches = rows.map((): Row[] => []);
    await queries.search(search, rows, (position, found) => matches[position].push(found));
    return matches;
  }

  async function find(rows: readonly Row[]): Promise<Row[][] | undefined> {
    if (untried && rows.length >= MIN_KEYED_ROWS) {
      keyed = await keyedSearch(database, untried, parameters, format);
      untried = undefined;
    }
    const queries = new LookupQueries(database.session, inTurnOn(database));
    if (!keyed) return general && matchesOf(general, rows, queries);
    const matches = await matchesOf(keyed, rows.map(probeOf), queries);
    // Only a row's own query tells the order of several matches.
    const several = [...rows.keys()].filter((at) => matches[at].length > 1);
    if (several.length > rows.length / 4) {
      keyed = undefined;
      return find(rows);
    }
    const results = await queries.queryEach(several.map((at) => ({ sql, parameters: bind(rows[at]), limit })));
    several.forEach((at, i) => (matches[at] = rowsIn(format, results[i])));
    return matches;
  }

  return (rows) =>
    find(rows).catch((error: unknown) => {
      if (isFatal(error)) throw error;
      untried = keyed = general = undefined;
      return undefined;
    });
}
