import type { ByteWriter } from '../../../values/byte-writer.js';
import type { ValueWriter } from '../../../values/format.js';
import { inTurn } from '../../../values/unroll.js';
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
  const writers = cells.map(({ index, write, nullBytes }, i) => {
    const after = Buffer.from(i < cells.length - 1 ? separator : lineEnd);
    const onlyByte = after.length === 1 ? after[0] : -1;
    return (row: Row, out: ByteWriter): void => {
      const value = row[index];
      if (value === null) out.append(nullBytes);
      else write(value, out);
      if (onlyByte >= 0) out.byte(onlyByte);
      else out.append(after);
    };
  });
  return cells.length ? inTurn(writers) : (_, out) => out.text(lineEnd);
}
