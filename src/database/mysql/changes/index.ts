import type { ChangeLog, ChangeSource, Key } from '../../change-log.js';
import { DatabaseError } from '../../errors.js';
import { quotedName } from '../names.js';
import { LoggedCommits } from './commits.js';
import { loadZstd } from './compression.js';
import { dumpBinlog, FIRST_OFFSET, type EventReader, type BinlogPosition } from './dump.js';
import { keyReader } from './events.js';
import { openBinlogSource } from './source.js';

const ROW_LOCK_SECONDS = 1;
/**
 * MySQL 5 compares each row with every key in a list of composite keys, and does not use the index if the list is long.
 */
const MAX_COMPOSITE_KEYS = 100;
/**
 * A connection is idle while the later steps and the rest of the job run. This is the highest time-out that Windows
 * allows.
 */
const STAY_OPEN = 'SET wait_timeout = 2147483';

/** Reads the binary log as a replica does. */
export async function openChangeLog({ database, table, name: reader, signal }: ChangeSource): Promise<ChangeLog> {
  const source = await openBinlogSource(database, table);
  const { schema, name, key: keyParts } = source.table;
  const server = { connection: database.connection, signal };
  if (!source.isMariaDb && !source.isMysql5) await loadZstd();
  await database.queryTexts(`${STAY_OPEN}, innodb_lock_wait_timeout = ${ROW_LOCK_SECONDS}`);

  function literal(text: string, part: number): string {
    const quoted = database.session.literal(text);
    return keyParts[part].literal?.(text, quoted) ?? quoted;
  }

  /** Locks one row for an instant. Unlike a table lock, a row lock is granted even if the table is always busy. */
  async function isUnlocked(key: Key): Promise<boolean> {
    const tests = source.keyColumns.map((column, i) => `${quotedName(column)} = ${literal(key[i], i)}`);
    try {
      // At this level, a missing row locks no gap.
      await database.queryTexts('SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED');
      await database.queryTexts(`SELECT 1 FROM ${table} WHERE ${tests.join(' AND ')} LOCK IN SHARE MODE`);
      return true;
    } catch (error) {
      // A lost connection fails the next statement too.
      if (error instanceof DatabaseError && error.kind !== 'statement') return false;
      throw error;
    }
  }

  /** MariaDB reports the position up to which queries see changes. MySQL reports only the end of the log. */
  async function currentPosition(): Promise<BinlogPosition> {
    if (!source.isMariaDb) return source.end();
    const [[, file], [, offset]] = await database.queryTexts("SHOW STATUS LIKE 'binlog\\_snapshot\\_%'");
    return { file, offset: Number(offset) };
  }

  /** A log file is closed only once its transactions are committed, unless they are prepared XA transactions. */
  async function earliestUnseen(end: BinlogPosition): Promise<BinlogPosition> {
    const prepared = await database.queryTexts('XA RECOVER').catch(() => []);
    return {
      file: prepared.length ? (await database.queryTexts('SHOW BINARY LOGS'))[0][0] : end.file,
      offset: FIRST_OFFSET,
    };
  }

  return {
    keyColumns: source.keyColumns,
    shape: JSON.stringify([schema, name, source.columns, keyParts.map(({ column }) => column)]),
    list: (keys) => keys.map((key) => `(${key.map(literal).join()})`).join(),
    maxKeys: source.isMysql5 && keyParts.length > 1 ? MAX_COMPOSITE_KEYS : undefined,

    async lock(holder) {
      await holder.execute(STAY_OPEN);
      return (await holder.queryTexts('SELECT GET_LOCK(?, 0)', reader))[0][0] === '1';
    },

    async begin() {
      const end = await currentPosition();
      const from = await earliestUnseen(end);
      const commits = new LoggedCommits(from, () => undefined);
      const readEvent = keyReader(source.table, commits);
      // An event that cannot be read does no harm here. It came before the first load, and may be about an earlier form
      // of the table.
      const readPast: EventReader = (type, body, start) => {
        try {
          readEvent(type, body, start);
        } catch {
          commits.forget();
        }
      };
      return commits.seenUntil(await dumpBinlog(server, from, end, readPast), source.isMariaDb, isUnlocked);
    },

    async read(from, found) {
      const commits = new LoggedCommits(from as BinlogPosition, found);
      const readEvent = keyReader(source.table, commits);
      const reached = await dumpBinlog(server, from as BinlogPosition, await currentPosition(), readEvent);
      const mark = await commits.seenUntil(reached, source.isMariaDb, isUnlocked);

      await database.queryTexts('SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ');
      await database.queryTexts('START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT');
      // This keeps the table from being altered until its rows are read.
      await database.queryTexts(`SELECT 1 FROM ${table} LIMIT 1`);
      const end = await source.end();
      if (end.file !== reached.file || end.offset !== reached.offset) await dumpBinlog(server, reached, end, readEvent);
      return { mark };
    },
  };
}
