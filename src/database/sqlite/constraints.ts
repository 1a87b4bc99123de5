import type { Constraints } from '../dialect.js';
import { queryTexts } from '../raw-query.js';
import type { Session } from '../session.js';

const IS_TABLE = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ? COLLATE NOCASE";

const REQUIRED = `SELECT name FROM pragma_table_info(?)
  WHERE "notnull" AND dflt_value IS NULL AND NOT (pk AND upper(type) = 'INTEGER')`;

const LEADING = `SELECT name FROM pragma_table_info(?) WHERE pk = 1
  UNION SELECT part.name FROM pragma_index_list(?) list, pragma_index_info(list.name) part WHERE seqno = 0`;

export async function constraintsOf(session: Session, table: string): Promise<Constraints | undefined> {
  const name = table.replace(/^"(.*)"$/s, (_, inner: string) => inner.replaceAll('""', '"'));
  if (!(await queryTexts(session, IS_TABLE, name)).length) return undefined;
  return {
    required: (await queryTexts(session, REQUIRED, name)).flat(),
    indexed: (await queryTexts(session, LEADING, name, name)).flat(),
  };
}
