import { isAscii, isUtf8, transcode } from 'node:buffer';
import type { Chunks } from '../io/archive.js';
import { utf8Chunks, type Encoding } from '../io/transcode.js';
import { lastCharacterAt } from '../values/charsets/unicode.js';
import type { FileText } from '../steps/shared/file-text.js';

/** Short enough that what is made of one part dies young. */
const PART_BYTES = 1 << 16;

/** Whole characters as text, a part at a time. V8 decodes anything but ASCII three times slower than `transcode`. */
function* partsOf(bytes: Buffer): Generator<string> {
  for (let at = 0; at < bytes.length;) {
    const rest = bytes.subarray(at, at + PART_BYTES);
    const part = at + PART_BYTES < bytes.length ? rest.subarray(0, lastCharacterAt(rest)) : rest;
    yield isAscii(part) || !isUtf8(part) ? part.toString() : transcode(part, 'utf8', 'utf16le').toString('utf16le');
    at += part.length;
  }
}

/** Bytes as text, a part at a time, never cut within a character. */
export async function* textsOf(chunks: Chunks, encoding: Encoding = 'UTF-8'): AsyncGenerator<string> {
  for await (const bytes of utf8Chunks(chunks, encoding)) for (const part of partsOf(bytes)) yield part;
}

/** The same, with line marks at invalid bytes, which `source.validValue` finds in the values that are read. */
export async function* markedTextsOf(source: FileText): AsyncGenerator<string> {
  try {
    for await (const piece of source.chunks(lastCharacterAt)) {
      const marked = source.lineMarkedTextOf(piece);
      for (const part of marked === undefined ? partsOf(piece) : [marked]) yield part;
    }
  } finally {
    await source.close();
  }
}

export async function wholeText(chunks: Chunks, encoding?: string): Promise<string> {
  let whole = '';
  for await (const text of textsOf(chunks, encoding)) whole += text;
  return whole;
}
