import { isUtf8 } from 'node:buffer';
import { charsetNamed, type Charset } from '../../values/charset.js';
import type { Decoder, OnLacking } from '../../values/charsets/codec.js';
import { lastCharacterAt, markedBytes, markedText } from '../../values/charsets/unicode.js';
import { recordChunks, type Chunks } from '../streams/chunks.js';
import { charsetOfFile, misreadAt, refuseMisread, START_BYTES, type OnMisread } from './text-file.js';

/** Joins the first chunks until they are enough to tell what a file is. */
export async function* withLongStart(chunks: Chunks): AsyncGenerator<Buffer> {
  let start: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const joined: Buffer = start?.length ? Buffer.concat([start, chunk]) : chunk;
    start = start && joined.length < START_BYTES ? joined : undefined;
    if (!start) yield joined;
  }
  if (start?.length) yield start;
}

/** What DOS programs and `copy a+b` put after the end of a text. */
export const CTRL_Z = 0x1a;

/** Leaves out any Ctrl-Z bytes at the very end of a stream. */
export async function* withoutEndMark(chunks: Chunks): AsyncGenerator<Buffer> {
  let marks = 0;
  for await (const chunk of chunks) {
    const end = chunk.findLastIndex((byte) => byte !== CTRL_Z) + 1;
    if (end && marks) yield Buffer.alloc(marks, CTRL_Z);
    if (end) yield end < chunk.length ? chunk.subarray(0, end) : chunk;
    marks = (end ? 0 : marks) + chunk.length - end;
  }
}

/** The Java name of an encoding, or a function that finds it in a file's first bytes. */
export type Encoding = string | ((start: Buffer) => string);

interface ReadOptions {
  /** Is called before the first chunk, with the text's charset and whether a byte order mark named it. */
  onCharset: (charset: Charset, hasMark: boolean) => void;
  onMisread?: OnMisread;
}

/** Converts text to UTF-8 with no byte order mark. Invalid bytes in the text become invalid bytes in the UTF-8. */
export async function* markedChunks(
  chunks: Chunks,
  declared: Encoding,
  { onCharset, onMisread }: ReadOptions,
): AsyncGenerator<Buffer> {
  let decoder: Decoder | undefined;
  let isFirst = true;
  for await (let chunk of withLongStart(chunks)) {
    if (isFirst) {
      const encoding = typeof declared === 'string' ? declared : declared(chunk);
      const [charset, markLength] = charsetOfFile(chunk, encoding, onMisread);
      onCharset(charset, markLength > 0);
      if (!charset.isUtf8) decoder = charset.decoder();
      chunk = chunk.subarray(markLength);
      isFirst = false;
    }
    yield decoder ? markedBytes(decoder.write(chunk)) : chunk;
  }
  if (decoder) yield markedBytes(decoder.end() ?? '');
}

/** Like `markedChunks`, for a text that must have no invalid bytes. Each chunk holds whole characters. */
export async function* utf8Chunks(
  chunks: Chunks,
  declared: Encoding,
  onMisread = refuseMisread,
): AsyncGenerator<Buffer> {
  let encoding = '';
  const marked = markedChunks(chunks, declared, { onCharset: ({ name }) => (encoding = name), onMisread });
  for await (const chunk of recordChunks(marked, lastCharacterAt)) {
    const isValid = isUtf8(chunk);
    if (!isValid) onMisread(misreadAt(markedText(chunk), encoding));
    yield isValid ? chunk : Buffer.from(chunk.toString());
  }
}

/** Turns a stream of UTF-8 into an encoding. Only the start of a file gets a byte order mark, if the encoding has one. */
export function fromUtf8(
  encoding: string,
  startsFile: boolean,
  onLacking?: OnLacking,
): (bytes: Uint8Array) => Uint8Array {
  const charset = charsetNamed(encoding);
  if (charset.isUtf8) return (bytes) => bytes;
  const markLength = 2 * charset.encode('a').length - charset.encode('aa').length;
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  let needsMark = startsFile;
  return (bytes) => {
    const encoded = charset
      .encode(decoder.decode(bytes, { stream: true }), onLacking)
      .subarray(needsMark ? 0 : markLength);
    if (encoded.length) needsMark = false;
    return encoded;
  };
}
