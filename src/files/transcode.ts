import { charsetNamed, loadIconv } from '../values/charset.js';
import type { Chunks } from './archive.js';

const BYTE_ORDER_MARKS: [encoding: string, mark: Buffer][] = [
  ['UTF-8', Buffer.of(0xef, 0xbb, 0xbf)],
  ['UTF-32LE', Buffer.of(0xff, 0xfe, 0, 0)],
  ['UTF-32BE', Buffer.of(0, 0, 0xfe, 0xff)],
  ['UTF-16LE', Buffer.of(0xff, 0xfe)],
  ['UTF-16BE', Buffer.of(0xfe, 0xff)],
];

/** Joins the first chunks until they could hold any byte order mark. */
async function* withLongStart(chunks: Chunks): AsyncGenerator<Buffer> {
  let start: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const joined: Buffer = start?.length ? Buffer.concat([start, chunk]) : chunk;
    start = start && joined.length < 4 ? joined : undefined;
    if (!start) yield joined;
  }
  if (start?.length) yield start;
}

/** Text in an encoding with a Java name, as UTF-8. A byte order mark is dropped and, as in Kettle, outranks the name. */
export async function* utf8Chunks(chunks: Chunks, encoding: string): AsyncGenerator<Buffer> {
  let decoder: { write(bytes: Buffer): string; end(): string | undefined } | undefined;
  let isFirst = true;
  for await (let chunk of withLongStart(chunks)) {
    if (isFirst) {
      const marked = BYTE_ORDER_MARKS.find(([, mark]) => mark.equals(chunk.subarray(0, mark.length)));
      const charset = charsetNamed(marked?.[0] ?? encoding);
      if (!charset.isUtf8) decoder = loadIconv().getDecoder(charset.name);
      chunk = chunk.subarray(marked?.[1].length);
      isFirst = false;
    }
    yield decoder ? Buffer.from(decoder.write(chunk)) : chunk;
  }
  if (decoder) yield Buffer.from(decoder.end() ?? '');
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
