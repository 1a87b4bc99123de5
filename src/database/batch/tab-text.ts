import { ByteWriter } from '../../values/byte-writer.js';
import { lineWriter } from '../../values/line-writer.js';
import { platform } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import type { Operand } from './terms.js';

const RETURN = 13;
const BACKSLASH = 92;
const NULL = Buffer.from('\\N');
const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '\\': '\\\\' };
const CHUNK_BYTES = 1 << 15;

function needsEscapes({ bytes, length }: ByteWriter, start: number): boolean {
  for (let at = start; at < length; at++) if (bytes[at] <= RETURN || bytes[at] === BACKSLASH) return true;
  return false;
}

/** Whole lines, and where each ends. */
interface Lines {
  chunk: Buffer;
  ends: number[];
}

/**
 * Encodes rows as the tab-separated text that COPY and LOAD DATA read. It gives chunks, so that the server can start
 * early.
 */
export function lineEncoder(
  values: readonly Operand[],
  keepsEmptyText = false,
): (rows: readonly Row[]) => Generator<Lines> {
  const out = new ByteWriter();
  const writers = values.map(({ binding }): Operand['binding']['write'] => {
    if (binding.type === 'binary') return (value) => out.text(`\\\\x${binding.text(value)}`);
    if (binding.type !== 'text' && binding.type !== 'untyped') return binding.write;
    return (value) => {
      if (value === '' && platform.emptyIsNull && !keepsEmptyText) return out.append(NULL);
      const start = out.length;
      binding.write(value, out);
      if (!needsEscapes(out, start)) return;
      out.length = start;
      out.text(binding.text(value).replace(/[\t\n\r\\]/g, (character) => ESCAPES[character]));
    };
  });
  const cells = values.map(({ index }, i) => ({ index, write: writers[i], nullBytes: NULL }));
  const writeRow = lineWriter(cells, '\t', '\n');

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

export function tabText(
  values: readonly Operand[],
  keepsEmptyText = false,
): (rows: readonly Row[]) => Generator<Buffer> {
  const encode = lineEncoder(values, keepsEmptyText);
  return function* (rows) {
    for (const { chunk } of encode(rows)) yield chunk;
  };
}

const UNESCAPES = Object.fromEntries(Object.entries(ESCAPES).map(([character, escape]) => [escape, character]));

export const cellsOfLine = (line: string): (string | null)[] =>
  line
    .slice(0, -1)
    .split('\t')
    .map((cell) => (cell === '\\N' ? null : cell.replace(/\\./g, (escape) => UNESCAPES[escape])));
