// ClickHouse's format TabSeparated. Its bytes are held as Latin-1 text, since a String may hold any.
import type { SqlColumn } from '../encoding/columns.js';
import type { Parameter } from '../encoding/parameters.js';

const UNESCAPES: Record<string, string> = { b: '\b', f: '\f', r: '\r', n: '\n', t: '\t', 0: '\0' };
const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '\\': '\\\\' };
const FLOATS: Record<string, string | undefined> = { inf: 'Infinity', '-inf': '-Infinity', nan: 'NaN', '-nan': 'NaN' };
const DATE_LENGTH = 10;
const SECONDS_LENGTH = 19;

export async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string[]> {
  let rest = '';
  for await (const chunk of chunks) {
    const lines = chunk.toString('latin1').split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() as string;
    yield lines;
  }
}

export function cellsOf(line: string, columns: readonly SqlColumn[] = []): (Buffer | null)[] {
  return line.split('\t').map((cell, i) => {
    if (cell === '\\N') return null;
    const text = (columns[i]?.type === 'float' && FLOATS[cell]) || cell;
    return Buffer.from(
      text.replace(/\\([^])/g, (_, letter: string) => UNESCAPES[letter] ?? letter),
      'latin1',
    );
  });
}

/** The server takes a time only with the parts that its column has. */
function timeText(text: string, { type, scale }: SqlColumn): string {
  if (type === 'date') return text.slice(0, DATE_LENGTH);
  if (type !== 'timestamp') return text;
  if (text.length === DATE_LENGTH) return `${text} 00:00:00`;
  return scale ? text : text.slice(0, SECONDS_LENGTH);
}

export function lineOf(parameters: readonly Parameter[], columns: readonly SqlColumn[]): string {
  const cells = parameters.map(({ type, text }, i) => {
    if (text === null) return '\\N';
    if (type === 'time') return timeText(text, columns[i]);
    if (type === 'binary') return text.replace(/../g, '\\x$&');
    if (type === 'double') return String(Number(text));
    return text.replace(/[\t\n\r\\]/g, (character) => ESCAPES[character]);
  });
  return `${cells.join('\t')}\n`;
}
