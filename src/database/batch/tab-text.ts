import type { ByteWriter } from '../../values/byte-writer.js';
import { lineWriter } from '../../values/line-writer.js';
import { platform } from '../../values/platform.js';
import type { Row } from '../../values/value.js';
import { chunksIn, lineEncoder, type LineFormat } from './lines.js';
import type { Operand } from './terms.js';

const RETURN = 13;
const BACKSLASH = 92;
const NULL = Buffer.from('\\N');
const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '\\': '\\\\' };

function needsEscapes({ bytes, length }: ByteWriter, start: number): boolean {
  for (let at = start; at < length; at++) if (bytes[at] <= RETURN || bytes[at] === BACKSLASH) return true;
  return false;
}

const UNESCAPES = Object.fromEntries(Object.entries(ESCAPES).map(([character, escape]) => [escape, character]));

const cellsOf: LineFormat['cellsOf'] = (line) =>
  line
    .toString('utf8', 0, line.length - 1)
    .split('\t')
    .map((cell) => (cell === '\\N' ? null : cell.replace(/\\./g, (escape) => UNESCAPES[escape])));

/** The tab-separated text that COPY and LOAD DATA read. */
export function tabFormat(values: readonly Operand[], keepsEmptyText = false): LineFormat {
  const writers = values.map(({ binding }): Operand['binding']['write'] => {
    if (binding.type === 'binary') return (value, out) => out.text(`\\\\x${binding.text(value)}`);
    if (binding.type !== 'text' && binding.type !== 'untyped') return binding.write;
    return (value, out) => {
      if (value === '' && platform.emptyIsNull && !keepsEmptyText) return out.append(NULL);
      const start = out.length;
      binding.write(value, out);
      if (!needsEscapes(out, start)) return;
      out.length = start;
      out.text(binding.text(value).replace(/[\t\n\r\\]/g, (character) => ESCAPES[character]));
    };
  });
  const cells = values.map(({ index }, i) => ({ index, write: writers[i], nullBytes: NULL }));
  return { encode: lineEncoder(lineWriter(cells, '\t', '\n')), cellsOf };
}

/** For the bulk loaders, which load an empty text as it is. */
export function tabText(values: readonly Operand[]): (rows: readonly Row[]) => Generator<Buffer> {
  const format = tabFormat(values, true);
  return (rows) => chunksIn(format, rows);
}
