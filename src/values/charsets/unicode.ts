import { isUtf8 } from 'node:buffer';
import { INVALID, streamDecoder, type Codec } from './codec.js';

/** The start of the last character of some UTF-8, if that may be incomplete. Otherwise, the length. */
export function lastCharacterAt(bytes: Buffer): number {
  for (let at = bytes.length - 1; at >= bytes.length - 4 && bytes[at] >= 0x80; at--) if (bytes[at] >= 0xc0) return at;
  return bytes.length;
}

/** Up to some thousand valid characters, or else one byte, of UTF-8 that is read as Latin-1. */
const VALID_OR_BYTE =
  /((?:[\0-\x7f]|[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf])[\x80-\xbf]){1,4096})|[^]/g;

/** The text of some UTF-8, with an `INVALID` for each byte that is not. */
export function markedText(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes
    .toString('latin1')
    .replace(VALID_OR_BYTE, (_, valid: string | undefined, at: number) =>
      valid ? bytes.toString('utf8', at, at + valid.length) : INVALID,
    );
}

const LONE_SURROGATES = /\p{Cs}/gu;

export const hasInvalid = (text: string): boolean => !text.isWellFormed();

const NEVER_UTF8 = 0xff;

/** The reverse of `markedText`: UTF-8 that is invalid wherever the text is. */
export function markedBytes(text: string): Buffer {
  // With room for any text, it need not be measured first.
  const bytes = Buffer.allocUnsafe(3 * text.length + 1);
  if (!hasInvalid(text)) return bytes.subarray(0, bytes.write(text));
  let length = 0;
  for (const part of text.split(LONE_SURROGATES)) {
    length += bytes.write(part, length);
    bytes[length++] = NEVER_UTF8;
  }
  return bytes.subarray(0, length - 1);
}

export const utf8Codec: Codec = {
  decoder: () =>
    streamDecoder((bytes, isLast) => {
      const length = isLast ? bytes.length : lastCharacterAt(bytes);
      return [markedText(bytes.subarray(0, length)), length];
    }),
  encode: (text) => Buffer.from(text),
};

/** With `isMarked`, what is encoded starts with a byte order mark. */
export function utf16Codec(isBigEndian: boolean, isMarked = false): Codec {
  return {
    decoder: () =>
      streamDecoder((bytes, isLast) => {
        const even = bytes.subarray(0, bytes.length & ~1);
        const text = (isBigEndian ? Buffer.from(even).swap16() : even).toString('utf16le');
        if (isLast) return [INVALID, bytes.length];
        const whole = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(0, -1) : text;
        return [hasInvalid(whole) ? whole.replace(LONE_SURROGATES, INVALID) : whole, 2 * whole.length];
      }),
    encode(text) {
      const bytes = Buffer.from((isMarked && text ? `\uFEFF${text}` : text).toWellFormed(), 'utf16le');
      return isBigEndian ? bytes.swap16() : bytes;
    },
  };
}
