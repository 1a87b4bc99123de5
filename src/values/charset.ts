import { createRequire } from 'node:module';
import type iconv from 'iconv-lite';
import { asBuffer } from './byte-writer.js';
import { INVALID, type Codec, type Decoder } from './charsets/codec.js';
import { tableDecoders } from './charsets/table-decoder.js';
import { tableEncoder } from './charsets/table-encoder.js';
import { canonicalName, tableNamed } from './charsets/tables.js';
import { utf16Codec, utf8Codec } from './charsets/unicode.js';
import { platform } from './platform.js';
import { ValueError } from './value.js';

export interface Charset extends Codec {
  /** Java's own name for it. */
  readonly name: string;
  readonly isUtf8: boolean;
  /** Drops a byte order mark. As in Java, invalid bytes become U+FFFD. */
  decode: (bytes: Uint8Array) => string;
  /** The same, but invalid bytes become `INVALID`. */
  decodeMarked: (bytes: Uint8Array) => string;
}

const withoutMark = (text: string): string => (text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);

function charsetOf(name: string, codec: Codec): Charset {
  function decodeMarked(bytes: Uint8Array): string {
    const decoder = codec.decoder();
    return withoutMark(decoder.write(asBuffer(bytes)) + (decoder.end() ?? ''));
  }
  return { ...codec, name, isUtf8: false, decodeMarked, decode: (bytes) => decodeMarked(bytes).toWellFormed() };
}

const utf8: Charset = {
  ...charsetOf('UTF-8', utf8Codec),
  isUtf8: true,
  decode: (bytes) => withoutMark(asBuffer(bytes).toString()),
};

const latin1 = charsetOf('ISO-8859-1', {
  decoder: () => ({ write: (bytes) => bytes.toString('latin1'), end: () => '' }),
  encode(text, onLacking) {
    const replace = (character: string): string => {
      onLacking?.(character);
      return '?';
    };
    return Buffer.from(text.replace(/[^\0-\xff]/gu, replace), 'latin1');
  },
});

const loadIconv = (): typeof iconv => createRequire(import.meta.url)('iconv-lite') as typeof iconv;

const libraryCodec = (name: string, addBOM = false): Codec => ({
  decoder: () => loadIconv().getDecoder(name, { stripBOM: false, defaultCharUnicode: INVALID }),
  encode: (text) => loadIconv().encode(text, name, { addBOM }),
});

/** iconv-lite maps these as browsers do, which differs from Java in thousands of codes, and it lacks EBCDIC. */
function tableCodec(name: string): Codec {
  let newDecoder: (() => Decoder) | undefined;
  let encode: Codec['encode'] | undefined;
  return {
    decoder: () => (newDecoder ??= tableDecoders(tableNamed(name)))(),
    encode: (text, onLacking) => (encode ??= tableEncoder(tableNamed(name)))(text, onLacking),
  };
}

/** For a UTF whose name gives no byte order. A byte order mark decides, and without one it is big-endian. */
function eitherOrder(bigEndian: Codec, littleEndian: Codec): Codec {
  function decoder(): Decoder {
    let chosen: Decoder | undefined;
    return {
      write: (bytes) =>
        (chosen ??= (bytes[0] === 0xff && bytes[1] === 0xfe ? littleEndian : bigEndian).decoder()).write(bytes),
      end: () => chosen?.end(),
    };
  }
  return { decoder, encode: bigEndian.encode };
}

function codecOf(name: string): Codec {
  const [, bits, order, mark] = /^(?:x-)?UTF-(16|32)(BE|LE)?(-BOM)?$/i.exec(name) ?? [];
  if (!bits) return tableCodec(name);
  const isMarked = order ? Boolean(mark) : bits === '16';
  const inOrder = (each: string): Codec =>
    bits === '16' ? utf16Codec(each === 'BE', isMarked) : libraryCodec(`UTF-32${each}`, isMarked);
  return order ? inOrder(order) : eitherOrder(inOrder('BE'), inOrder('LE'));
}

const charsets = new Map([utf8, latin1].map((charset) => [charset.name, charset]));

function lookUp(given: string): Charset {
  const name = canonicalName(given);
  if (name) return charsets.get(name) ?? charsetOf(name, codecOf(name));
  // Web servers and XML declarations use some names that Java lacks.
  if (loadIconv().encodingExists(given.toLowerCase())) return charsetOf(given, libraryCodec(given));
  throw new ValueError(`The encoding "${given}" is not supported.`);
}

/** The charset with one of Java's names; '' is the default, `file.encoding` or else UTF-8. */
export function charsetNamed(javaName: string): Charset {
  const given = javaName || platform.property('file.encoding') || 'UTF-8';
  if (/^utf-?8$/i.test(given)) return utf8;
  const charset = charsets.get(given) ?? lookUp(given);
  charsets.set(given, charset).set(charset.name, charset);
  return charset;
}
