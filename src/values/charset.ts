import { createRequire } from 'node:module';
import type iconv from 'iconv-lite';
import { asBuffer } from './byte-writer.js';
import { platform } from './platform.js';
import { ValueError } from './value.js';

export interface Charset {
  readonly name: string;
  readonly isUtf8: boolean;
  /** Drops a byte order mark. */
  decode: (bytes: Uint8Array) => string;
  encode: (text: string) => Buffer;
}

const utf8: Charset = {
  name: 'UTF-8',
  isUtf8: true,
  decode: (bytes) =>
    asBuffer(bytes)
      .toString('utf8')
      .replace(/^\uFEFF/, ''),
  encode: (text) => Buffer.from(text),
};

/** iconv-lite, loaded on first use, which a UTF-8 run never reaches. */
export const loadIconv = (): typeof iconv => createRequire(import.meta.url)('iconv-lite') as typeof iconv;

/** The charset with one of Java's names; '' is the default, `file.encoding` or else UTF-8. */
export function charsetNamed(javaName: string): Charset {
  const given = javaName || platform.property('file.encoding') || 'UTF-8';
  if (/^utf-?8$/i.test(given)) return utf8;
  const name = given.replace(/^x-/i, '').replace(/^ms(?=\d)/i, 'cp');
  const library = loadIconv();
  if (!library.encodingExists(name)) throw new ValueError(`The encoding "${given}" is not supported.`);
  return {
    name,
    isUtf8: false,
    decode: (bytes) => library.decode(asBuffer(bytes), name),
    // Java's UTF-16 is big-endian with a byte order mark.
    encode: (text) =>
      /^utf-?16$/i.test(name) ? library.encode(`\uFEFF${text}`, 'utf16be') : library.encode(text, name),
  };
}
