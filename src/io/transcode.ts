import { isUtf8 } from 'node:buffer';
import { charsetOfFile, misreadAt, refuseMisread, START_BYTES, type OnMisread } from './text-file.js';
import { charsetNamed, type Charset } from '../values/charset.js';
import type { Decoder, OnLacking } from '../values/charsets/codec.js';
import { lastCharacterAt, markedBytes, markedText } from '../values/charsets/unicode.js';
import type { Chunks } from './archive.js';
import { wholePieces } from './pieces.js';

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

/** Some bytes without any Ctrl-Z at their very end. */
export async function* withoutEndMark(chunks: Chunks): AsyncGenerator<Buffer> {
  let marks = 0;
  for await (const chunk of chunks) {
    const end = chunk.findLastIndex((byte) => byte !== CTRL_Z) + 1;
    if (end && marks) yield Buffer.alloc(marks, CTRL_Z);
    if (end) yield end < chunk.length ? chunk.subarray(0, end) : chunk;
    marks = (end ? 0 : marks) + chunk.length - end;
  }
}

/** A Java name, or what finds one in a file's first bytes. */
export type Encoding = string | ((start: Buffer) => string);

interface ReadOptions {
  /** Hears which charset the text is in and whether a byte order mark said so, before its first chunk. */
  onCharset: (charset: Charset, hasMark: boolean) => void;
  onMisread?: OnMisread;
}

/** Text in an encoding, as UTF-8 with no byte order mark. Where its bytes are invalid, so is the UTF-8. */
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

/** The same, for a text that must be valid all through. Each chunk holds whole characters. */
export async function* utf8Chunks(
  chunks: Chunks,
  declared: Encoding,
  onMisread = refuseMisread,
): AsyncGenerator<Buffer> {
  let encoding = '';
  const marked = markedChunks(chunks, declared, { onCharset: ({ name }) => (encoding = name), onMisread });
  for await (const piece of wholePieces(marked, lastCharacterAt)) {
    const isValid = isUtf8(piece);
    if (!isValid) onMisread(misreadAt(markedText(piece), encoding));
    yield isValid ? piece : Buffer.from(piece.toString());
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
  let owesMark = startsFile;
  return (bytes) => {
    const encoded = charset
      .encode(decoder.decode(bytes, { stream: true }), onLacking)
      .subarray(owesMark ? 0 : markLength);
    if (encoded.length) owesMark = false;
    return encoded;
  };
}
