import { isAscii, isUtf8, transcode } from 'node:buffer';
import { StringDecoder } from 'node:string_decoder';
import type { Chunks } from '../../../files/archive.js';
import { lastCharacterAt, utf8Chunks, type Encoding } from '../../../files/transcode.js';
import type { OnMisread } from '../../../model/text-file.js';

/** Short enough that what is made of one part dies young. */
const PART_BYTES = 1 << 16;

/** V8 decodes anything but ASCII three times slower than `transcode`, which takes only whole, valid characters. */
function wideText(part: Buffer, decoder: StringDecoder): string {
  const start = part.findIndex((byte) => byte >> 6 !== 2);
  const whole = part.subarray(start, lastCharacterAt(part));
  if (start < 0 || !whole.length || !isUtf8(whole)) return decoder.write(part);
  const text = decoder.end(part.subarray(0, start)) + transcode(whole, 'utf8', 'utf16le').toString('utf16le');
  return text + decoder.write(part.subarray(start + whole.length));
}

/** Bytes as text, a part at a time, never cut within a character. */
export async function* textsOf(
  chunks: Chunks,
  encoding: Encoding = 'UTF-8',
  onMisread?: OnMisread,
): AsyncGenerator<string> {
  const decoder = new StringDecoder();
  for await (const bytes of utf8Chunks(chunks, encoding, onMisread))
    for (let at = 0; at < bytes.length; at += PART_BYTES) {
      const part = bytes.subarray(at, at + PART_BYTES);
      yield isAscii(part) ? decoder.write(part) : wideText(part, decoder);
    }
  const rest = decoder.end();
  if (rest) yield rest;
}

export async function wholeText(chunks: Chunks, encoding?: string): Promise<string> {
  let whole = '';
  for await (const text of textsOf(chunks, encoding)) whole += text;
  return whole;
}
