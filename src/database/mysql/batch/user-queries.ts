import type { BatchSearch, UserQuery } from '../../batch/support.js';
import type { MysqlSession } from '../session.js';
import { changesInUnion, unionOf } from './search.js';

/** The words that may stand before a bracket. Any other could be a user's function, which may write. */
const KNOWN_WORDS =
  /(?<![.$])\b(?:and|or|not|in|on|where|between|using|count|sum|min|max|avg|coalesce|ifnull|nullif|upper|lower|trim|concat|date|year|month)\s*\(/gi;
/** Comments, variables, nested queries, and the clauses that mean something else in a UNION. */
const UNSAFE =
  /[;@#\\"]|--|\/\*|[\w`$]\s*\(|\bselect\b.*\bselect\b|\b(?:distinct\w*|sql_\w+|high_priority|group|into|for|lock|procedure)\b/is;
const SHAPE = /^(\s*select\s[^?]+?)(\sfrom\s.*?)(\sorder\s+by\s.*?)?(\slimit\s+\d+)?\s*;?\s*$/is;

/** Splits a query after its columns. It gives undefined unless the query does the same within a UNION. */
export function unionParts(sql: string, limit: number): [string, string] | undefined {
  // Texts are blanked out, so that their words count for nothing. Their lengths stay the same.
  const blanked = sql.replace(/'[^'\\]*'|`[^`]*`/g, (text) => `\`${'x'.repeat(text.length - 2)}\``);
  const [, head, from, order = '', ownLimit = ''] = SHAPE.exec(blanked) ?? [];
  if (!head || UNSAFE.test(`${head}${from}${order}`.replace(KNOWN_WORDS, ' + (')) || /\blimit\b/i.test(from + order))
    return undefined;
  // The rows of a part of a UNION need not keep their order.
  const limitSql = ownLimit || (limit ? ` LIMIT ${limit}` : '');
  if ((ownLimit && limit) || (order && !/\s1$/.test(limitSql))) return undefined;
  const rest = sql.slice(head.length, head.length + from.length + order.length);
  return [sql.slice(0, head.length), rest + limitSql];
}

/** Joins the queries of many rows into one. The server spends half of its time on a small query in sending the result. */
export function userSearcher(session: MysqlSession, { sql, limit, format, bind }: UserQuery): BatchSearch | undefined {
  const parts = unionParts(sql, limit);
  if (!parts || changesInUnion(format)) return undefined;
  const [head, rest] = parts;
  return unionOf(
    session,
    format,
    (row, position) => `(${head}, ${position}${session.textOf({ sql: rest, parameters: bind(row) })})`,
  );
}
