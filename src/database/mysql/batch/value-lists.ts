import { ByteWriter } from '../../../values/byte-writer.js';
import type { ValueWriter } from '../../../values/format.js';
import { lineWriter } from '../../../values/line-writer.js';
import type { Row } from '../../../values/value.js';
import type { Operand } from '../../batch/terms.js';
import type { MysqlSession } from '../session.js';
import { MAX_CHARACTERS } from '../packet-limit.js';

const [QUOTE, BACKSLASH] = Buffer.from("'\\");
const NULL = Buffer.from('NULL');

function needsEscapes({ bytes, length }: ByteWriter, start: number): boolean {
  for (let at = start; at < length; at++) if (bytes[at] === QUOTE || bytes[at] === BACKSLASH) return true;
  return false;
}

export const inQuotes =
  (write: ValueWriter): ValueWriter =>
  (value, out) => {
    out.byte(QUOTE);
    write(value, out);
    out.byte(QUOTE);
  };

/** Writes the same as `session.value`, but for common values it makes no string first. */
export function literalWriter(session: MysqlSession, { binding }: Operand): ValueWriter {
  const general: ValueWriter = (value, out) => out.text(session.value(binding.bind(value)));
  if (binding.type === 'integer' || binding.type === 'decimal') return binding.write;
  if (binding.type === 'time') return inQuotes(binding.write);
  if (binding.type !== 'text') return general;
  return (value, out) => {
    const start = out.length;
    out.byte(QUOTE);
    binding.write(value, out);
    if (value !== '' && !needsEscapes(out, start + 1)) return out.byte(QUOTE);
    out.length = start;
    general(value, out);
  };
}

/** Writes rows as lists that each fit in a statement. Values are separated by commas, and rows by `between`. */
export function valueLists(
  session: MysqlSession,
  cells: readonly { index: number; write: ValueWriter }[],
  between: string,
  { maxRows = Infinity, maxFirstRows = maxRows }: { maxRows?: number; maxFirstRows?: number } = {},
): (rows: readonly Row[]) => Generator<string> {
  const out = new ByteWriter();
  const writeRow = lineWriter(
    cells.map((cell) => ({ ...cell, nullBytes: NULL })),
    ',',
    between,
  );

  /** Gives the number of rows written. */
  function fill(rows: readonly Row[], from: number): number {
    // The rest of the statement needs room too.
    const maxBytes = Math.min(session.packetBytes / 2, MAX_CHARACTERS);
    let count = 0;
    for (out.length = 0; from + count < rows.length && count < (from ? maxRows : maxFirstRows); count++) {
      const { length } = out;
      writeRow(rows[from + count], out);
      if (!count || out.length <= maxBytes) continue;
      out.length = length;
      break;
    }
    out.length -= between.length;
    return count;
  }

  return function* (rows) {
    for (let at = 0; at < rows.length;) {
      at += fill(rows, at);
      yield out.takeText();
    }
  };
}
