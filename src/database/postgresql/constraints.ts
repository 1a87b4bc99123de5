import { mayAssign } from '../batch/trigger-code.js';
import type { Constraints } from '../dialect.js';
import { queryTexts } from '../raw-query.js';
import type { Session } from '../session.js';

const TABLE = '?::text::regclass';

const IS_STORED = `SELECT 1 FROM pg_class WHERE oid = ${TABLE} AND relkind IN ('r', 'p', 'm')`;

// Old servers lack attidentity, so it is read through to_jsonb.
const REQUIRED = `
  SELECT attname FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid
  WHERE attrelid = ${TABLE} AND attnum > 0 AND NOT attisdropped AND (attnotnull OR typnotnull)
    AND NOT atthasdef AND typdefault IS NULL AND COALESCE(to_jsonb(a) ->> 'attidentity', '') = ''
  ORDER BY attnum`;

/** The code of the triggers that run before each inserted row. */
const TRIGGERS = `
  SELECT lanname = 'plpgsql', prosrc FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid JOIN pg_language l ON l.oid = prolang
  WHERE tgrelid = ${TABLE} AND tgenabled <> 'D' AND tgtype & 7 = 7`;

const LEADING = `
  SELECT attname FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
  WHERE indrelid = ${TABLE} AND indisvalid`;

export async function constraintsOf(session: Session, table: string): Promise<Constraints | undefined> {
  const query = (sql: string): Promise<string[][]> => queryTexts(session, sql, table);
  if (!(await query(IS_STORED)).length) return undefined;
  const triggers = await query(TRIGGERS);
  const mayBeFilled = (name: string): boolean =>
    triggers.some(([isReadable, code]) => isReadable !== 't' || mayAssign(code, name));
  return {
    required: (await query(REQUIRED)).flat().filter((name) => !mayBeFilled(name)),
    indexed: (await query(LEADING)).flat(),
  };
}
