import { encodingOf, refuseMisread, requireText, START_BYTES, utf8Fault, type OnMisread } from '../model/text-file.js';
import { charsetNamed, loadIconv } from '../values/charset.js';
import type { Chunks } from './archive.js';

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

/** Where a character starts that the end of some UTF-8 may have cut. */
export function lastCharacterAt(bytes: Buffer): number {
  for (let at = bytes.length - 1; at >= bytes.length - 4 && bytes[at] >= 0x80; at--) if (bytes[at] >= 0xc0) return at;
  return bytes.length;
}

/** Checks UTF-8 a chunk at a time, and at its end with no chunk. Only the first fault is told. */
function utf8Checker(onMisread: OnMisread): (chunk?: Buffer) => void {
  let rest: Buffer | undefined;
  let fault: string | undefined;
  return (chunk) => {
    if (fault) return;
    const bytes = chunk && !rest?.length ? chunk : Buffer.concat([rest, chunk].filter((part) => part !== undefined));
    const end = chunk ? lastCharacterAt(bytes) : bytes.length;
    fault = utf8Fault(bytes.subarray(0, end), !rest);
    rest = bytes.subarray(end);
    if (fault) onMisread(fault);
  };
}

/** A Java name, or what finds one in a file's first bytes. */
export type Encoding = string | ((start: Buffer) => string);

/** Text in an encoding with a Java name, as UTF-8 with no byte order mark. */
export async function* utf8Chunks(
  chunks: Chunks,
  declared: Encoding,
  onMisread = refuseMisread,
): AsyncGenerator<Buffer> {
  const check = utf8Checker(onMisread);
  let decoder: { write(bytes: Buffer): string; end(): string | undefined } | undefined;
  let isFirst = true;
  for await (let chunk of withLongStart(chunks)) {
    if (isFirst) {
      requireText(chunk);
      const [encoding, markLength] = encodingOf(chunk, typeof declared === 'string' ? declared : declared(chunk));
      const charset = charsetNamed(encoding);
      if (!charset.isUtf8) decoder = loadIconv().getDecoder(charset.name);
      chunk = chunk.subarray(markLength);
      isFirst = false;
    }
    if (!decoder) check(chunk);
    yield decoder ? Buffer.from(decoder.write(chunk)) : chunk;
  }
  if (decoder) yield Buffer.from(decoder.end() ?? '');
  else check();
}

/** Turns a stream of UTF-8 into an encoding. Java's UTF-16 starts a file with a byte order mark. */
export function fromUtf8(encoding: string, startsFile: boolean): (bytes: Uint8Array) => Uint8Array {
  let charset = charsetNamed(encoding);
  if (charset.isUtf8) return (bytes) => bytes;
  const unmarked = /^utf-?16$/i.test(charset.name) ? charsetNamed('UTF-16BE') : charset;
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  if (!startsFile) charset = unmarked;
  return (bytes) => {
    const encoded = charset.encode(decoder.decode(bytes, { stream: true }));
    charset = unmarked;
    return encoded;
  };
}
