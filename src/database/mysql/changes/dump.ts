import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectionDefinition } from '../../../document/connection.js';
import { ChangesLost } from '../../change-log.js';
import { withDatabase } from '../../database.js';
import { connectionLost } from '../../errors.js';
import { mysqlSessionOf } from '../bulk-load.js';

/** A place in the binary log. `created` tells its file from a later one of the same name. */
export type Place = { file: string; offset: number; created?: number };

/** Takes an event without its header and checksum, and the place where it starts. It must copy what it keeps. */
export type EventReader = (type: number, body: Buffer, start: Readonly<Place>) => void;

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

const isAt = (place: Place, end: Place): boolean => place.file === end.file && place.offset >= end.offset;

/** The driver's own command cannot send a file's name. The server id stays 0, which displaces no replica. */
function request({ file, offset }: Place): Buffer {
  const body = Buffer.concat([Buffer.alloc(11), Buffer.from(file)]);
  body[0] = BINLOG_DUMP;
  body.writeUInt32LE(offset, 1);
  body[5] = WITHOUT_WAITING;
  return body;
}

/**
 * Reads events as a replica does, until `end` or the last that the server gives, and tells how far it got. Events are
 * handled as they arrive: the server hangs up after the last, and the driver would drop those that it had held back.
 */
function dumpOnce({ connection, signal }: Server, from: Place, end: Place, readEvent: EventReader): Promise<Place> {
  return withDatabase(connection, { signal }, async (database) => {
    const files = (await database.queryTexts('SHOW BINARY LOGS')).map(([file]) => file);
    const first = files.indexOf(from.file);
    const replaced = new ChangesLost(`The binary log ${from.file} has been reset, or this is another server.`);
    if (first < 0) throw new ChangesLost(`The binary log ${from.file} has been purged.`);
    if (from.file === end.file && from.offset > end.offset) throw replaced;
    const place: Place = { file: '', offset: 0 };
    let next = first;
    let checksumBytes = 0;

    function take(event: Buffer): void {
      const type = event[HEADER.type];
      if (type === FILE_START) {
        place.offset = next === first ? from.offset : 0;
        place.created = event.readUInt32LE(0);
        checksumBytes = event[event.length - CHECKSUM_BYTES - 1] ? CHECKSUM_BYTES : 0;
        if (next === first && place.created !== (from.created ?? place.created)) throw replaced;
        place.file = files[next++];
      } else readEvent(type, event.subarray(HEADER.bytes, event.length - checksumBytes), place);
      place.offset = Math.max(place.offset, event.readUInt32LE(HEADER.end));
    }

    await database.execute(`SET @master_binlog_checksum = @@global.binlog_checksum,
      @source_binlog_checksum = @@global.binlog_checksum, @mariadb_slave_capability = 4`);
    let failure: { error: unknown } | undefined;
    // This ends before the command does, which a busy server would keep going. Closing the connection cancels it.
    await new Promise<void>((resolve, reject) => {
      const dump = (): Promise<void> =>
        mysqlSessionOf(database).command(request(from), (packet) => {
          if (packet.isEOF()) return true;
          try {
            if (!failure && !isAt(place, end)) take(packet.buffer.subarray(packet.offset + 1, packet.end));
          } catch (error) {
            failure = { error };
          }
          if (failure || isAt(place, end)) resolve();
          return false;
        });
      database.exclusively(dump).then(resolve, reject);
    });
    if (failure) throw failure.error;
    return place.file ? place : from;
  });
}

/** Reads the events between two places, and gives the second with its `created`. */
export async function dumpBinlog(server: Server, from: Place, end: Place, readEvent: EventReader): Promise<Place> {
  let place = await dumpOnce(server, from, end, readEvent);
  // MySQL tells of the log's new end before it has synced that part, and gives it out only after.
  for (let tries = 1; !isAt(place, end); tries++) {
    if (tries === TRIES) throw connectionLost('the binary log ended early');
    await sleep(RETRY_MILLIS, undefined, { signal: server.signal });
    place = await dumpOnce(server, place, end, readEvent);
  }
  return { ...end, created: place.created };
}
