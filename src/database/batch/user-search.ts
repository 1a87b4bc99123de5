import type { Row } from '../../values/value.js';
import type { Database } from '../database.js';
import { isFatal } from '../errors.js';
import { inTurnOn, LookupQueries } from './lookup-queries.js';
import type { UserQuery } from './support.js';

/** Gives the matches of each row, or undefined if each must have its own query. A match may have more values. */
export type UserSearch = (rows: readonly Row[]) => Promise<Row[][] | undefined>;

/** Runs a user's query for many rows at once. After a failure it declines, and the rows' own queries find the cause. */
export function userSearch(database: Database, query: UserQuery): UserSearch {
  let search = database.session.batch?.userSearcher?.(query);
  return async (rows) => {
    if (!search) return undefined;
    const queries = new LookupQueries(database.session, inTurnOn(database));
    const matches = rows.map((): Row[] => []);
    try {
      await queries.search(search, rows, (position, found) => matches[position].push(found));
    } catch (error) {
      if (isFatal(error)) throw error;
      return (search = undefined);
    }
    return matches;
  };
}
