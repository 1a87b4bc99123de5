import type { Connection, QueryError } from 'mysql2';
import { tuning } from '../../files/tuning.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Packet } from './session.js';

type Reply = Packet & { isError(): boolean; asError(encoding: string): QueryError };

/** The driver's queue of commands. A command's `execute` gets no packet at first, and tells whether it is done. */
interface Driver {
  sequenceId: number;
  write(bytes: Buffer): void;
  addCommand(command: { execute(packet?: Reply): boolean; onResult(error: QueryError): void }): void;
}

const [BINLOG_DUMP, WITHOUT_WAITING] = [18, 1];

/** Its server id stays 0, which displaces no replica. */
function request(file: string, offset: number): Buffer {
  const packet = Buffer.concat([Buffer.alloc(15), Buffer.from(file)]);
  packet.writeUInt32LE(packet.length - 4, 0);
  packet[4] = BINLOG_DUMP;
  packet.writeUInt32LE(offset, 5);
  packet[9] = WITHOUT_WAITING;
  return packet;
}

/** The driver's own command for this cannot send a file's name, and drops row events. */
export function dumpBinlog(
  connection: Connection,
  file: string,
  offset: number,
  take: (piece: Buffer) => void,
  onResult: (error?: QueryError) => void,
): void {
  const driver = connection as unknown as Driver;
  const events = new ByteWriter();
  function execute(packet?: Reply): boolean {
    if (!packet) {
      driver.sequenceId = 1;
      driver.write(request(file, offset));
      return false;
    }
    const isEnd = packet.isError() || packet.isEOF();
    if (!isEnd) events.append(packet.buffer.subarray(packet.offset + 1, packet.end));
    if (isEnd || events.length >= tuning.pieceBytes) take(events.take());
    if (isEnd) onResult(packet.isError() ? packet.asError('utf8') : undefined);
    return isEnd;
  }
  driver.addCommand({ execute, onResult });
}
