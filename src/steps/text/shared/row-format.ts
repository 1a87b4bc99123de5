import type { ByteWriter } from '../../../values/byte-writer.js';
import type { ValueWriter } from '../../../values/format.js';
import type { Row } from '../../../values/value.js';

export interface Cell {
  /** Its place in the row. */
  index: number;
  write: ValueWriter;
  /** What stands for a null. */
  nullBytes: Uint8Array;
}

/** Compiles the writing of one row as a line. */
export function lineWriter(cells: Cell[], separator: string, lineEnd: string): (row: Row, out: ByteWriter) => void {
  const indexes = cells.map(({ index }) => index);
  const writers = cells.map(({ write }) => write);
  const nulls = cells.map(({ nullBytes }) => nullBytes);
  const [between, after] = [Buffer.from(separator), Buffer.from(lineEnd)];
  return (row, out) => {
    for (let i = 0; i < writers.length; i++) {
      if (i > 0) out.append(between);
      const value = row[indexes[i]];
      if (value === null) out.append(nulls[i]);
      else writers[i](value, out);
    }
    out.append(after);
  };
}
