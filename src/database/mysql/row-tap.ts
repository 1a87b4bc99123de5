import type { ResultSetHeader } from 'mysql2';
import type { ByteWriter } from '../../values/byte-writer.js';
import { ROW_HEADER_BYTES } from '../cells.js';
import type { ColumnDefinition } from './types.js';

export interface Packet {
  buffer: Buffer;
  offset: number;
  end: number;
  isEOF(): boolean;
}

/** The driver's command, whose `row` state takes each row's packet and gives the next state. */
export interface Command {
  row: (this: Command, packet: Packet, connection: unknown) => unknown;
  on(event: 'fields', listener: (fields?: ColumnDefinition[]) => void): void;
  on(event: 'result', listener: (header: ResultSetHeader) => void): void;
}

/** Takes each of a command's results in turn. */
export interface ResultsSink<Column> {
  columns(columns: Column[]): void;
  rows(piece: Buffer): void;
  /** With the rows that the result had, or else those that its statement matched. */
  ended(count: number, hasRows: boolean): void;
}

/** Takes rows as bytes, gathered in `rows`, where the driver would make objects of them. */
export function tapRows(
  command: Command,
  sink: ResultsSink<ColumnDefinition>,
  { rows, pieceBytes, limit }: { rows: ByteWriter; pieceBytes: number; limit: number },
): void {
  const endOfRows = command.row;
  let count = 0;
  // Rows that lie one after another are copied together, headers and all.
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
    if (rows.length + run.end - run.offset >= (isEnd ? 1 : pieceBytes)) {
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
  command.on('result', ({ affectedRows }) => sink.ended(Number(affectedRows), false));
}
