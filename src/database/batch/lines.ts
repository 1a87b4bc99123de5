import { ByteWriter } from '../../values/byte-writer.js';
import type { Row } from '../../values/value.js';

const CHUNK_BYTES = 1 << 15;

/** Whole rows as the server loads them, and where each ends. */
export interface Lines {
  chunk: Buffer;
  ends: number[];
}

/** The form in which a server loads rows. */
export interface LineFormat {
  /** It gives chunks, so that the server can start early. */
  encode(rows: readonly Row[]): Generator<Lines>;
  /** Reads one row back, as the texts of its parameters. */
  cellsOf(line: Buffer): (string | null)[];
}

export function lineEncoder(writeRow: (row: Row, out: ByteWriter) => void): LineFormat['encode'] {
  const out = new ByteWriter();

  function linesFrom(rows: readonly Row[], from: number): Lines {
    const ends: number[] = [];
    out.length = 0;
    for (let at = from; at < rows.length && out.length < CHUNK_BYTES; at++) {
      writeRow(rows[at], out);
      ends.push(out.length);
    }
    return { chunk: out.take(), ends };
  }

  return function* (rows) {
    for (let at = 0; at < rows.length;) {
      const lines = linesFrom(rows, at);
      yield lines;
      at += lines.ends.length;
    }
  };
}

export function* chunksIn(format: LineFormat, rows: readonly Row[]): Generator<Buffer> {
  for (const { chunk } of format.encode(rows)) yield chunk;
}
