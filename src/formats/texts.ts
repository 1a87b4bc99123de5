import { isAscii, isUtf8, transcode } from 'node:buffer';
import type { Chunks } from '../io/streams/chunks.js';
import { TextSource } from '../io/text/text-source.js';
import { utf8Chunks, type Encoding } from '../io/text/transcode.js';
import { lastCharacterAt } from '../values/charsets/unicode.js';

/** A text in which invalid bytes are kept as marks, so that only the values that hold them need to fail. */
export interface MarkedSource extends TextSource {
  /** The text of a chunk, with a mark for each invalid byte. */
  textOf(chunk: Buffer): string;
  /** The text of a chunk with marks that also give their line, or undefined if all its bytes are valid. */
  lineMarkedTextOf(chunk: Buffer): string | undefined;
}

/** Parts are short, so that the garbage collector frees what is made from them early. */
const PART_BYTES = 1 << 16;

/** Decodes UTF-8, a part at a time. For text that is not ASCII, `transcode` is three times faster than V8's decoder. */
export function* partsOf(bytes: Buffer): Generator<string> {
  for (let at = 0; at < bytes.length;) {
    const rest = bytes.subarray(at, at + PART_BYTES);
    const part = at + PART_BYTES < bytes.length ? rest.subarray(0, lastCharacterAt(rest)) : rest;
    yield isAscii(part) || !isUtf8(part) ? part.toString() : transcode(part, 'utf8', 'utf16le').toString('utf16le');
    at += part.length;
  }
}

/** Decodes bytes a part at a time, and never cuts a character in two. */
export async function* textsOf(chunks: Chunks, encoding: Encoding = 'UTF-8'): AsyncGenerator<string> {
  for await (const bytes of utf8Chunks(chunks, encoding)) for (const part of partsOf(bytes)) yield part;
}

/** Like `textsOf`, but invalid bytes become line marks, which the caller can look for in the values that it reads. */
export async function* markedTextsOf(source: MarkedSource): AsyncGenerator<string> {
  try {
    for await (const chunk of source.chunks(lastCharacterAt)) {
      const marked = source.lineMarkedTextOf(chunk);
      for (const part of marked === undefined ? partsOf(chunk) : [marked]) yield part;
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
