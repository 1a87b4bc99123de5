import type { ByteWriter } from './byte-writer.js';
import type { ValueWriter } from './format.js';
import { SourceText } from './source-text.js';
import { CALLS_BEFORE_UNSHARING, unrolled } from './unroll.js';
import type { Row } from './value.js';

export interface Cell {
  /** Its index in the row. */
  index: number;
  write: ValueWriter;
  /** What is written for a null. */
  nullBytes: Uint8Array;
  /** It writes a `SourceText`, if one may stand for the value. */
  copy?: (text: SourceText, out: ByteWriter) => void;
}

export type LineWriter = (row: Row, out: ByteWriter) => void;

/** Compiles the writing of one row as a line. */
export function lineWriter(cells: readonly Cell[], separator: string, lineEnd: string): LineWriter {
  if (!cells.length) return (_, out) => out.text(lineEnd);
  const endings = cells.map((_, i) => Buffer.from(i < cells.length - 1 ? separator : lineEnd));
  const parts = [...cells.flatMap(({ write, copy, nullBytes }, i) => [write, copy, nullBytes, endings[i]]), SourceText];
  const source = (names: string[]): string => {
    const statements = cells.map(({ index }, i) => {
      const [write, copy, nullBytes, ending] = names.slice(4 * i);
      const value = `row[${index}]`;
      const copying = cells[i].copy
        ? `if (${value} instanceof ${names[parts.length - 1]}) ${copy}(${value}, out); else`
        : '';
      const end = endings[i].length === 1 ? `out.close(${endings[i][0]})` : `out.append(${ending})`;
      const cell = `if (${value} === null) out.append(${nullBytes}); else ${copying} ${write}(${value}, out);`;
      return endings[i].length ? `${cell} ${end};` : cell;
    });
    return `(row, out) => { ${statements.join(' ')} }`;
  };
  // A short run reuses the code that V8 has compiled for other writers of the same shape.
  let write = unrolled<LineWriter>(parts, source, true);
  let calls = 0;
  return (row, out) => {
    if (++calls === CALLS_BEFORE_UNSHARING) write = unrolled(parts, source);
    write(row, out);
  };
}
