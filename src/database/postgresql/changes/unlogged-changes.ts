import { ChangesLost, type Bookmark } from '../../change-log.js';
import type { Database } from '../../database.js';

/** The types of the table's columns, and those inside them: of domains, arrays, ranges and composite types. */
const TYPES = `
  WITH RECURSIVE target AS (SELECT ?::text::regclass::oid AS id),
  columns AS (
    SELECT a.xmin, attnum, atttypid, coalesce(attnum = ANY (indkey), false) AS is_key
    FROM target JOIN pg_attribute a ON attrelid = id LEFT JOIN pg_index ON indrelid = id AND indisprimary
    WHERE attnum > 0 AND NOT attisdropped),
  types (id, is_key) AS (
    SELECT atttypid, is_key FROM columns
    UNION
    SELECT part.id, is_key FROM types JOIN pg_type t ON t.oid = types.id, LATERAL (
      SELECT typbasetype UNION SELECT typelem UNION SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid
      UNION SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid AND attnum > 0) part (id))`;

/**
 * Digests of all that decides how the types' values are written. An enum label that is newer than the given one is left
 * out, since no value that was read earlier has it.
 */
const SPELLINGS = `${TYPES},
  spellings (is_key, label, text) AS (
    SELECT is_key, e.oid::int8, concat_ws(' ', e.oid, enumlabel) FROM types JOIN pg_enum e ON enumtypid = id
    UNION
    SELECT is_key, 0, concat_ws(' ', attrelid, attnum) FROM types JOIN pg_type t ON t.oid = id
    JOIN pg_attribute ON attrelid = typrelid AND attnum > 0 AND NOT attisdropped)
  SELECT coalesce(max(label), 0), left(md5(string_agg(text, ',' ORDER BY text)), 16),
    left(md5(string_agg(text, ',' ORDER BY text) FILTER (WHERE is_key)), 16)
  FROM spellings WHERE label <= ?::int8`;

/** A catalog row's xmin changes whenever the row does. */
const STORAGE = `${TYPES}
  SELECT pg_relation_filenode(id), txid_snapshot_xmin(txid_current_snapshot()) % 4294967296,
    (SELECT left(md5(string_agg(xmin::text, ',' ORDER BY attnum)), 16) FROM columns WHERE is_key),
    concat_ws(' ', p.xmin, (SELECT i.xmin FROM pg_inherits i WHERE inhrelid = id LIMIT 1)),
    EXISTS (SELECT 1 FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = id)
  FROM target, pg_publication p WHERE pubname = ?`;

const EVERY_LABEL = 2 ** 32;

/**
 * Looks for statements that changed a table's values without logging them, since the `traces` in `from` were taken. A
 * bookmark without traces passes. It throws if keys may be gone, since a reload could not find those.
 */
export async function unloggedChanges(
  database: Database,
  table: string,
  publication: string,
  from: Bookmark,
): Promise<{ traces: Bookmark; needsReload: boolean }> {
  const spellingsUpTo = async (label: string | number): Promise<string[]> =>
    (await database.queryTexts(SPELLINGS, table, String(label)))[0];
  const [[file, horizon, keyVersion, publishing, isListed]] = await database.queryTexts(STORAGE, table, publication);
  const [lastLabel, spellings, keySpellings] = await spellingsUpTo(EVERY_LABEL);
  const traces = { file, horizon, keyVersion, publishing, lastLabel, spellings, keySpellings };
  if (from.file === undefined) return { traces, needsReload: false };

  if (publishing !== from.publishing)
    throw new ChangesLost(`The publication "${publication}" was altered, or ${table} was detached for a while.`);
  const [, oldSpellings, oldKeySpellings] = await spellingsUpTo(from.lastLabel);
  if (oldKeySpellings !== from.keySpellings) throw new ChangesLost(`The type of the key of ${table} was altered.`);

  // ALTER TABLE writes every row anew. VACUUM FULL, CLUSTER and SET TABLESPACE keep each row's age.
  const oldRow = `SELECT 1 FROM ${table} WHERE age(xmin) > age(?::text::xid) LIMIT 1`;
  const isRewritten = file !== from.file && !(await database.queryTexts(oldRow, String(from.horizon))).length;
  // Only a table that a publication lists by name cannot be made UNLOGGED for a while.
  if (isRewritten && (keyVersion !== from.keyVersion || isListed !== 't'))
    throw new ChangesLost(`${table} was rewritten, and the log does not say which keys it had.`);
  return { traces, needsReload: isRewritten || oldSpellings !== from.spellings };
}
