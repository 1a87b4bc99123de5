import { parseLines } from 'dot-properties';
import { CONFLICT } from '../../io/text/text-file.js';
import type { MarkedSource } from '../texts.js';
import { Properties, type Pair } from './properties.js';

const LF = 10;
const CR = 13;
const BACKSLASH = 92;

/** The length up to the last line end that does not follow a backslash, which would continue the entry. */
function wholeEntries(bytes: Buffer): number {
  for (let at = bytes.length - 2; at > 0; at--) {
    const endsLine = bytes[at] === LF || bytes[at] === CR;
    if (endsLine && bytes[at - 1] !== BACKSLASH && bytes[at - 1] !== CR) return at + 1;
  }
  return 0;
}

/**
 * Adds the keys of a .properties file, with line marks at invalid bytes. If a key is repeated, its last value is kept.
 */
export async function readProperties(source: MarkedSource, properties: Properties): Promise<void> {
  for await (const chunk of source.chunks(wholeEntries)) {
    const text = source.lineMarkedTextOf(chunk) ?? chunk.toString();
    for (const line of parseLines(text.replace(/\r\n?/g, '\n'))) {
      if (!Array.isArray(line)) continue;
      if (line[0] === '<<<<<<<') throw new Error(CONFLICT);
      properties.set(line as Pair);
    }
  }
}

const ESCAPES: Record<string, string> = { '\t': '\\t', '\n': '\\n', '\r': '\\r', '\f': '\\f' };
const unicode = (character: string): string =>
  `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;

function escaped(text: string): string {
  if (!/[\\=:#!]|^ |[^ -~]/.test(text)) return text;
  return text
    .replace(/[\\=:#!]|^ /g, '\\$&')
    .replace(/[^ -~]/g, (character) => ESCAPES[character] ?? unicode(character));
}

const PART_LENGTH = 1 << 16;

/** The bytes that Java's Properties.store writes. */
export function* propertyFileBytes(properties: Properties, comments: string[]): Generator<Buffer> {
  let text = comments
    .flatMap((comment) => comment.split(/\r\n?|\n/))
    .map((line) => `#${line.replace(/[\u0100-\uffff]/g, unicode)}\n`)
    .join('');
  for (const [key, value] of properties) {
    text += `${escaped(key).replace(/(?<!^\\) /g, '\\ ')}=${escaped(value)}\n`;
    if (text.length < PART_LENGTH) continue;
    yield Buffer.from(text, 'latin1');
    text = '';
  }
  yield Buffer.from(text, 'latin1');
}
