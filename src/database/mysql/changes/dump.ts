import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectionDefinition } from '../../../document/connection.js';
import { ChangesLost } from '../../change-log.js';
import { withDatabase } from '../../database.js';
import { connectionLost } from '../../errors.js';
import { mysqlSessionOf } from '../bulk-load.js';

/** A position in the binary log. `created` distinguishes its file from a later file of the same name. */
export type BinlogPosition = { file: string; offset: number; created?: number };

/**
 * Takes an event without its header and checksum, and the position at which it starts. It must copy whatever it keeps.
 */
export type EventReader = (type: number, body: Buffer, start: Readonly<BinlogPosition>) => void;

export const FIRST_OFFSET = 4;
/** An event's header has its time, type, server, size, end and flags. */
export const HEADER = { bytes: 19, type: 4, size: 9, end: 13 };
const CHECKSUM_BYTES = 4;
const FILE_START = 15;
const BINLOG_DUMP = 18;
const WITHOUT_WAITING = 1;
const TRIES = 100;
const RETRY_MILLIS = 100;

interface Server {
  connection: ConnectionDefinition;
  signal: AbortSignal;
}

const isAt = (position: BinlogPosition, end: BinlogPosition): boolean =>
  position.file === end.file && position.offset >= end.offset;

/** The driver's own command cannot send a file's name. The server id stays 0, so that no replica is disconnected. */
function request({ file, offset }: BinlogPosition): Buffer {
  const body = Buffer.concat([Buffer.alloc(11), Buffer.from(file)]);
  body[0] = BINLOG_DUMP;
  body.writeUInt32LE(offset, 1);
  body[5] = WITHOUT_WAITING;
  return body;
}

/**
 * Reads events as a replica does, until `end` or the last one that the server sends, and gives the position reached.
 * Events are handled as they arrive, since the server disconnects after the last one, and the driver would then drop
 * any that were paused.
 */
function dumpOnce(
  { connection, signal }: Server,
  from: BinlogPosition,
  end: BinlogPosition,
  readEvent: EventReader,
): Promise<BinlogPosition> {
  return withDatabase(connection, { signal }, async (database) => {
    const files = (await database.queryTexts('SHOW BINARY LOGS')).map(([file]) => file);
    const first = files.indexOf(from.file);
    const replaced = new ChangesLost(`The binary log ${from.file} has been reset, or this is another server.`);
    if (first < 0) throw new ChangesLost(`The binary log ${from.file} has been purged.`);
    if (from.file === end.file && from.offset > end.offset) throw replaced;
    const position: BinlogPosition = { file: '', offset: 0 };
    let next = first;
    let checksumBytes = 0;

    function take(event: Buffer): void {
      const type = event[HEADER.type];
      if (type === FILE_START) {
        position.offset = next === first ? from.offset : 0;
        position.created = event.readUInt32LE(0);
        checksumBytes = event[event.length - CHECKSUM_BYTES - 1] ? CHECKSUM_BYTES : 0;
        if (next === first && position.created !== (from.created ?? position.created)) throw replaced;
        position.file = files[next++];
      } else readEvent(type, event.subarray(HEADER.bytes, event.length - checksumBytes), position);
      position.offset = Math.max(position.offset, event.readUInt32LE(HEADER.end));
    }

    await database.execute(`SET @master_binlog_checksum = @@global.binlog_checksum,
      @source_binlog_checksum = @@global.binlog_checksum, @mariadb_slave_capability = 4`);
    let failure: { error: unknown } | undefined;
    // This may end before the command does, which could go on for ever on a busy server. Closing the connection cancels
    // it.
    await new Promise<void>((resolve, reject) => {
      const dump = (): Promise<void> =>
        mysqlSessionOf(database).command(request(from), (packet) => {
          if (packet.isEOF()) return true;
          try {
            if (!failure && !isAt(position, end)) take(packet.buffer.subarray(packet.offset + 1, packet.end));
          } catch (error) {
            failure = { error };
          }
          if (failure || isAt(position, end)) resolve();
          return false;
        });
      database.exclusively(dump).then(resolve, reject);
    });
    if (failure) throw failure.error;
    return position.file ? position : from;
  });
}

/** Reads the events between two positions, and gives the second position with its `created`. */
export async function dumpBinlog(
  server: Server,
  from: BinlogPosition,
  end: BinlogPosition,
  readEvent: EventReader,
): Promise<BinlogPosition> {
  let position = await dumpOnce(server, from, end, readEvent);
  // MySQL reports the log's new end before that part is synced to disk, but sends it only afterwards.
  for (let tries = 1; !isAt(position, end); tries++) {
    if (tries === TRIES) throw connectionLost('the binary log ended early');
    await sleep(RETRY_MILLIS, undefined, { signal: server.signal });
    position = await dumpOnce(server, position, end, readEvent);
  }
  return { ...end, created: position.created };
}
