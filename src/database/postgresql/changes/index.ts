import { setTimeout as sleep } from 'node:timers/promises';
import { rowDecoder } from '../../encoding/cells.js';
import { ChangesLost, type ChangeLog, type ChangeSource, type Bookmark } from '../../change-log.js';
import { withDatabase, type Database } from '../../database.js';
import { textParameter } from '../../encoding/parameters.js';
import { keyReader } from './events.js';
import { unloggedChanges } from './unlogged-changes.js';

const POLL_MILLIS = 50;

const TABLE = `
  SELECT c.oid, current_setting('wal_level'), relkind = 'r' AND NOT EXISTS (SELECT 1 FROM pg_inherits WHERE inhparent = c.oid),
    relreplident IN ('d', 'f') OR EXISTS (SELECT 1 FROM pg_index WHERE indrelid = c.oid AND indisprimary AND indisreplident),
    row_security_active(c.oid)
  FROM pg_class c WHERE c.oid = ?::text::regclass`;

const COLUMNS = `
  SELECT attname, format_type(atttypid, atttypmod), attnum = ANY (indkey), attnum
  FROM pg_attribute LEFT JOIN pg_index ON indrelid = attrelid AND indisprimary
  WHERE attrelid = ?::text::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

/** The id of the catalog row changes if the table leaves the publication and joins it again. */
const PUBLICATION = `
  SELECT coalesce(r.oid, p.oid), pubinsert AND pubupdate AND pubdelete AND pubtruncate AND to_jsonb(t) ->> 'rowfilter' IS NULL
  FROM pg_publication p
  JOIN pg_publication_tables t USING (pubname)
  JOIN pg_class c ON relname = tablename AND relnamespace = quote_ident(schemaname)::regnamespace
  LEFT JOIN pg_publication_rel r ON prpubid = p.oid AND prrelid = c.oid
  WHERE pubname = ? AND c.oid = ?::text::regclass`;

/** Reads a logical replication slot through SQL. The slot does not advance until `release`. */
export async function openChangeLog(source: ChangeSource, publication: string): Promise<ChangeLog> {
  const { database, table, name: slot, signal } = source;
  const [[tableId, walLevel, isPlain, logsKey, hidesRows]] = await database.queryTexts(TABLE, table);
  if (walLevel !== 'logical') throw new Error(`The server's wal_level is "${walLevel}". It must be "logical".`);
  if (isPlain !== 't') throw new Error(`${table} is a view, or has partitions or children. Name a plain table.`);
  if (logsKey !== 't') throw new Error(`The REPLICA IDENTITY of ${table} must be DEFAULT or FULL.`);
  if (hidesRows === 't')
    throw new Error(`Row security may hide rows of ${table}, which would count as deleted. Give the user BYPASSRLS.`);
  const [[membership, isWhole] = []] = await database.queryTexts(PUBLICATION, publication, table);
  if (isWhole !== 't')
    throw new Error(`The publication "${publication}" must exist and publish every change of ${table}, unfiltered.`);
  const columns = await database.queryTexts(COLUMNS, table);
  const keys = columns.filter(([, , isKey]) => isKey === 't');
  const keyColumns = keys.map(([name]) => name);

  const openTransactions = async (): Promise<string[]> =>
    (
      await database.queryTexts("SELECT transactionid FROM pg_locks WHERE locktype = 'transactionid' AND granted")
    ).flat();

  /** A commit is in the log before queries see it. That can take long if it waits for a standby. */
  async function waitForOpenTransactions(): Promise<void> {
    const open = new Set(await openTransactions());
    while (open.size && (await openTransactions()).some((id) => open.has(id)))
      await sleep(POLL_MILLIS, undefined, { signal });
  }

  /** Opens a snapshot, and gives a test of whether it sees a committed transaction. */
  async function openSnapshot(): Promise<(id: number) => boolean> {
    await database.queryTexts('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    // Without the lock, a table that is rewritten after the snapshot would look empty.
    await database.queryTexts(`LOCK TABLE ${table} IN ACCESS SHARE MODE`);
    await database.queryTexts('SET LOCAL idle_in_transaction_session_timeout = 0');
    const [[snapshot]] = await database.queryTexts('SELECT txid_current_snapshot()');
    // The log has the low 32 bits of an id, which wrap around.
    const [, next, ...open] = (snapshot.match(/\d+/g) ?? []).map((id) => Number(BigInt.asUintN(32, BigInt(id))));
    return (id) => ((id - next) | 0) < 0 && !open.includes(id);
  }

  const slotQuery = (what: string): string =>
    `SELECT ${what} FROM pg_replication_slots s WHERE slot_name = ? AND database = current_database()`;

  async function release(connection: Database, { lsn }: Bookmark): Promise<void> {
    const advance = `${slotQuery('pg_replication_slot_advance(slot_name, ?::pg_lsn)')} AND confirmed_flush_lsn < ?::pg_lsn`;
    await connection.queryTexts(advance, String(lsn), slot, String(lsn));
  }

  return {
    keyColumns,
    shape: JSON.stringify([tableId, membership, columns]),
    release,
    lock: async (holder) => (await holder.queryTexts('SELECT pg_try_advisory_lock(hashtext(?))', slot))[0][0] === 't',

    async begin() {
      await database.queryTexts(slotQuery('pg_drop_replication_slot(slot_name)'), slot);
      const [[lsn]] = await database.queryTexts(
        "SELECT lsn FROM pg_create_logical_replication_slot(?, 'pgoutput')",
        slot,
      );
      await waitForOpenTransactions();
      return { lsn, ...(await unloggedChanges(database, table, publication, {})).traces };
    },

    async read(from, found) {
      const holdsAll = "confirmed_flush_lsn <= ?::pg_lsn AND to_jsonb(s) ->> 'wal_status' IS DISTINCT FROM 'lost'";
      const [[isIntact] = []] = await database.queryTexts(slotQuery(holdsAll), String(from.lsn), slot);
      if (isIntact !== 't')
        throw new ChangesLost(`The replication slot "${slot}" is gone, or no longer has the changes from ${from.lsn}.`);
      await release(database, from);

      const isSeen = await openSnapshot();
      const [[end]] = await database.queryTexts('SELECT pg_current_wal_flush_lsn()');
      let firstUnseen: string | undefined;
      const readMessage = keyReader(Number(tableId), keyColumns, found, (id, commit) => {
        if (!isSeen(id)) firstUnseen ??= commit;
      });
      const sql = `SELECT data
        FROM pg_logical_slot_peek_binary_changes(?, ?::pg_lsn, NULL, 'proto_version', '1', 'publication_names', quote_ident(?))`;
      const parameters = [slot, end, publication].map(textParameter);
      await withDatabase(database.connection, { signal }, (log) =>
        log.stream({ sql, parameters }, signal, async (described, chunks) => {
          const decode = rowDecoder(log.format(described));
          for await (const chunk of chunks) decode(chunk, ([message]) => readMessage(message as Buffer));
        }),
      );
      const { traces, needsReload } = await unloggedChanges(database, table, publication, from);
      return { mark: { lsn: firstUnseen ?? end, ...traces }, needsReload };
    },

    list(wanted) {
      const typed = (text: string, i: number): string => `${database.session.literal(text)}::${keys[i][1]}`;
      return `VALUES ${wanted.map((key) => `(${key.map(typed).join()})`).join()}`;
    },
  };
}
