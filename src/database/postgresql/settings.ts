import { quotedText } from '../sql/script-format.js';

export function zoneSql(zone: string): string {
  // POSIX counts offsets westward, and Java eastward.
  return `SET TIME ZONE ${quotedText(zone.replace(/^GMT([+-])/, (_, sign) => (sign === '+' ? 'GMT-' : 'GMT+')))}`;
}

/** A query that takes a table, and gives 1 if it has no trigger, foreign key or rule that could see a row too early. */
export const plainTableSql = `
  SELECT 1 FROM pg_class
  WHERE oid = CAST(CAST(? AS text) AS regclass) AND relkind = 'r' AND NOT relhastriggers AND NOT relhasrules`;
