import { ChangesLost, type ChangeLog, type ChangeSource, type Key, type Mark } from '../change-log.js';
import { withDatabase } from '../database.js';
import { connectionLost } from '../dialect.js';
import { PieceQueue } from '../piece-queue.js';
import { askTexts } from '../raw-query.js';
import { dumpBinlog } from './binlog-dump.js';
import { keyReader, type LoggedTable } from './binlog-events.js';
import { keyPartOf } from './binlog-values.js';
import { nameParts } from './names.js';
import type { MysqlSession } from './session.js';

const [HEADER_BYTES, CHECKSUM_BYTES, FILE_START] = [19, 4, 15];
const LOCK_SECONDS = 10;

/** Reads the binary log as a replica does. */
export async function openChangeLog({ database, table, name: reader, signal }: ChangeSource): Promise<ChangeLog> {
  const ask = askTexts(database);
  const [[isLogged, format, version, foldsNames, currentSchema]] = await ask(
    'SELECT @@log_bin, @@global.binlog_format, @@version, @@lower_case_table_names, DATABASE()',
  );
  if (!/^(1|ON)$/.test(isLogged)) throw new Error('The server keeps no binary log. Turn log_bin on.');
  if (format !== 'ROW') throw new Error(`The server's binlog_format is ${format}. It must be ROW.`);
  const isMariaDb = version.includes('MariaDB');
  const status = isMariaDb || /^(5|8\.[01])\./.test(version) ? 'SHOW MASTER STATUS' : 'SHOW BINARY LOG STATUS';
  const [name, schema = currentSchema] = nameParts(table);
  const [[, , kept, ignored]] = await ask(status);
  if (kept ? !kept.split(',').includes(schema) : ignored.split(',').includes(schema))
    throw new Error(`The server leaves the database "${schema}" out of its binary log.`);

  const [[, definition]] = await ask(`SHOW CREATE TABLE ${table}`);
  if (/ REFERENCES .* ON (DELETE|UPDATE) (CASCADE|SET)/.test(definition))
    throw new Error(`A foreign key of ${table} changes its rows (CASCADE or SET NULL), which the binary log omits.`);
  const columns = await ask(`SHOW FULL COLUMNS FROM ${table}`);
  const key = columns.flatMap(([columnName, typeName, collation, , role], column) => {
    if (role !== 'PRI') return [];
    const part = keyPartOf(typeName, collation);
    if (!part)
      throw new Error(`The key column "${columnName}" (${typeName} ${collation}) cannot be read from the binary log.`);
    return { ...part, column, columnName };
  });
  const logged: LoggedTable = { schema, name, ignoresCase: foldsNames !== '0', key };

  /** A commit is in the log before queries see it. MariaDB tells how far they see; MySQL has to wait for the writers. */
  async function now(): Promise<Mark> {
    if (isMariaDb) {
      const [[, file], [, offset]] = await ask("SHOW STATUS LIKE 'binlog\\_snapshot\\_%'");
      return { file, offset: Number(offset) };
    }
    await ask(`SET lock_wait_timeout = ${LOCK_SECONDS}`);
    await ask(`LOCK TABLES ${table} READ`);
    const [[file, offset]] = await ask(status);
    await ask('UNLOCK TABLES');
    return { file, offset: Number(offset) };
  }

  /** A mark's `created` tells its file from a later one of the same name. */
  async function readBetween(from: Mark, end: Mark, take: (keys: Key[]) => Promise<void>): Promise<Mark> {
    const files = (await ask('SHOW BINARY LOGS')).map(([file]) => file);
    const [first, last] = [from, end].map(({ file }) => files.indexOf(String(file)));
    if (first < 0) throw new ChangesLost(`The binary log ${from.file} has been purged.`);
    const replaced = new ChangesLost(`The binary log ${from.file} has been reset, or this is another server.`);
    if (first === last && from.offset > end.offset) throw replaced;
    const found: Key[] = [];
    const readEvent = keyReader(logged, (each) => found.push(each));
    let [file, offset, created, checksumBytes] = [first - 1, 0, 0, 0];
    const isAtEnd = (): boolean => file === last && offset >= Number(end.offset);

    function readPiece(piece: Buffer): void {
      for (let at = 0; at < piece.length && !isAtEnd();) {
        const event = piece.subarray(at, (at += piece.readUInt32LE(at + 9)));
        if (event[4] === FILE_START) {
          offset = ++file === first ? Number(from.offset) : 0;
          created = event.readUInt32LE(0);
          checksumBytes = event[event.length - CHECKSUM_BYTES - 1] ? CHECKSUM_BYTES : 0;
          if (file === first && created !== (from.created ?? created)) throw replaced;
        } else readEvent(event[4], event.subarray(HEADER_BYTES, event.length - checksumBytes));
        offset = Math.max(offset, event.readUInt32LE(13));
      }
    }

    await withDatabase(database.connection, signal, async (log) => {
      await log.execute(`SET @master_binlog_checksum = @@global.binlog_checksum,
        @source_binlog_checksum = @@global.binlog_checksum, @mariadb_slave_capability = 4`);
      const session = log.session as MysqlSession;
      const pieces = new PieceQueue(session.flow);
      log
        .exclusively(() => dumpBinlog(session, String(from.file), Number(from.offset), (piece) => pieces.push(piece)))
        .then(
          () => pieces.end(),
          (error: Error) => pieces.end(error),
        );
      for await (const piece of pieces) {
        readPiece(piece);
        await take(found.splice(0));
        if (isAtEnd()) return;
      }
      throw connectionLost('the binary log ended early');
    });
    return { ...end, created };
  }

  return {
    keyColumns: key.map(({ columnName }) => columnName),
    shape: JSON.stringify([schema, name, columns.map((column) => column.slice(0, 3)), key.map(({ column }) => column)]),
    lock: async () => (await ask('SELECT GET_LOCK(?, 0)', reader))[0][0] === '1',
    async begin() {
      const mark = await now();
      return readBetween(mark, mark, () => Promise.resolve());
    },
    read: async (from, take) => readBetween(from, await now(), take),
    list(keys) {
      const literal = (text: string, i: number): string => {
        const quoted = database.session.literal(text);
        return key[i].literal?.(text, quoted) ?? quoted;
      };
      return keys.map((each) => `(${each.map(literal).join()})`).join();
    },
  };
}
