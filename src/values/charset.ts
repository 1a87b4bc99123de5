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

/** Java's names to the library's, which, like a browser, takes ASCII and Latin-1 for Windows-1252. */
const RENAMES: [RegExp, string][] = [
  [/^x-(?!mac)/i, ''],
  [/^ms(?=\d)/i, 'cp'],
  [/^((iso[-_]?)?8859[-_]1|latin1)$/i, 'cp28591'],
  [/^((iso[-_]?)?8859[-_]9|latin5)$/i, 'cp28599'],
  [/^(us-)?ascii$/i, 'cp20127'],
  [/^UnicodeLittle(Unmarked)?$/i, 'UTF-16LE'],
  [/^UnicodeBigUnmarked$/i, 'UTF-16BE'],
  [/^Unicode(Big)?$/i, 'UTF-16'],
];

/** The charset with one of Java's names; '' is the default, `file.encoding` or else UTF-8. */
export function charsetNamed(javaName: string): Charset {
  const given = javaName || platform.property('file.encoding') || 'UTF-8';
  if (/^utf-?8$/i.test(given)) return utf8;
  const name = RENAMES.reduce((result, [from, to]) => result.replace(from, to), given);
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
