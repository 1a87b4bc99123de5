// All that reaches into the private parts of mysql2. test/database-drivers.test.ts fails if a release changes them.
// The driver's documented way makes a Buffer of each cell, which takes much longer than decoding the packets. It also
// has no documented way to send COM_SET_OPTION, or COM_BINLOG_DUMP with the name of a file.
import type { Duplex } from 'node:stream';
import type { Connection, Query, QueryError, ResultSetHeader } from 'mysql2';
import type { ByteWriter } from '../../values/byte-writer.js';
import { ROW_HEADER_BYTES } from '../encoding/cells.js';
import type { ColumnDefinition } from './types.js';

export interface Packet {
  buffer: Buffer;
  offset: number;
  end: number;
  isEOF(): boolean;
}

/** The driver's query. Its `row` state takes the packet of each row, and gives the next state. */
interface Command {
  row: (this: Command, packet: Packet, connection: unknown) => unknown;
  on(event: 'fields', listener: (fields?: ColumnDefinition[]) => void): void;
  on(event: 'result', listener: (header: ResultSetHeader) => void): void;
}

/** Takes each of a command's results in turn. */
export interface ResultsSink<Column> {
  columns(columns: Column[]): void;
  rows(chunk: Buffer): void;
  /** `count` is the number of rows in the result, or if it has none, the number that its statement matched. */
  ended(count: number, hasRows: boolean, key?: string): void;
}

/** Takes a query's rows as bytes, before the driver makes objects of them. They are collected in `rows`. */
export function tapRows(
  query: Query,
  sink: ResultsSink<ColumnDefinition>,
  { rows, chunkBytes, limit }: { rows: ByteWriter; chunkBytes: number; limit: number },
): void {
  const command = query as unknown as Command;
  const endOfRows = command.row;
  let count = 0;
  // Rows that follow each other in a buffer are copied together, with their headers.
  let run: Omit<Packet, 'isEOF'> = { buffer: rows.bytes, offset: 0, end: 0 };
  function startRun(buffer: Buffer, offset: number): void {
    rows.append(run.buffer.subarray(run.offset, run.end));
    run = { buffer, offset, end: offset };
  }
  const row: Command['row'] = (packet, connection) => {
    const isEnd = packet.isEOF();
    if (!isEnd && count++ < limit) {
      const start = packet.offset - ROW_HEADER_BYTES.packets;
      if (packet.buffer !== run.buffer || start !== run.end) startRun(packet.buffer, start);
      run.end = packet.end;
    }
    if (rows.length + run.end - run.offset >= (isEnd ? 1 : chunkBytes)) {
      startRun(run.buffer, run.end);
      sink.rows(rows.take());
    }
    if (!isEnd) return row;
    sink.ended(count, true);
    count = 0;
    return endOfRows.call(command, packet, connection);
  };
  rows.length = 0;
  command.row = row;
  command.on('fields', (fields) => fields && sink.columns(fields));
  command.on('result', ({ affectedRows, insertId }) =>
    sink.ended(Number(affectedRows), false, insertId ? String(insertId) : undefined),
  );
}

type Reply = Packet & { isError(): boolean; asError(encoding: string): QueryError };

/** The driver's queue of commands. A command's `execute` gets no packet at first, and tells whether it is done. */
interface Driver {
  sequenceId: number;
  write(bytes: Buffer): void;
  addCommand(command: { execute(packet?: Reply): boolean; onResult(error: QueryError): void }): void;
}

/**
 * Sends a command that the driver does not have. `take` gets each reply that is not an error, and tells whether it is
 * the last.
 */
export function sendCommand(
  connection: Connection,
  body: Buffer,
  take: (packet: Packet) => boolean,
  onResult: (error?: QueryError) => void,
): void {
  const driver = connection as unknown as Driver;
  function execute(packet?: Reply): boolean {
    if (!packet) {
      const request = Buffer.concat([Buffer.alloc(4), body]);
      request.writeUInt32LE(body.length);
      driver.sequenceId = 1;
      driver.write(request);
      return false;
    }
    const isEnd = packet.isError() || take(packet);
    if (isEnd) onResult(packet.isError() ? packet.asError('utf8') : undefined);
    return isEnd;
  }
  driver.addCommand({ execute, onResult });
}

/** The socket that the driver reads from. After the handshake it is the TLS socket, if there is one. */
export const socketOf = (connection: Connection): Duplex => (connection as unknown as { stream: Duplex }).stream;
