import { declaredEncoding } from './xml.js';

export interface Encoding {
  /** Bytes that are not valid become U+FFFD. */
  decode(bytes: Uint8Array): string;
  /** Adds no byte order mark. A character that the encoding lacks may become any other. */
  encode(text: string): Uint8Array;
}

/** The character encodings that a host has: Java's on Node (see io/xml-file.ts), or the web's in a browser. */
export interface Encodings {
  /** The text of a file, without its byte order mark. Throws if the bytes are not valid. */
  read(bytes: Uint8Array, file: string): string;
  /** The encoding that a file is in. */
  of(bytes: Uint8Array): Encoding;
}

function labelOf(bytes: Uint8Array): string {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'UTF-16LE';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'UTF-16BE';
  return declaredEncoding(bytes);
}

function decode(bytes: Uint8Array, label: string, fatal = false): string {
  // The web takes ISO-8859-1 to mean windows-1252, and Java does not.
  if (/^(iso[-_]?8859[-_]1|latin1)$/i.test(label))
    return Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  return new TextDecoder(label, { fatal }).decode(bytes);
}

function encodeUtf16(text: string, isLittleEndian: boolean): Uint8Array {
  const view = new DataView(new ArrayBuffer(2 * text.length));
  for (let i = 0; i < text.length; i++) view.setUint16(2 * i, text.charCodeAt(i), isLittleEndian);
  return new Uint8Array(view.buffer);
}

const QUESTION_MARK = 0x3f;

/** The web can only decode the older encodings, so this decodes every code of one or two bytes to make a table. */
function tableEncoder(label: string): Encoding['encode'] {
  const codes = new Map<string, number[]>();
  function add(...code: number[]): boolean {
    const character = decode(Uint8Array.from(code), label);
    const isValid = [...character].length === 1 && character !== '\uFFFD';
    if (isValid && !codes.has(character)) codes.set(character, code);
    return isValid;
  }
  for (let first = 0; first < 256; first++) {
    if (!add(first)) for (let second = 0; second < 256; second++) add(first, second);
  }
  return (text) => Uint8Array.from([...text].flatMap((character) => codes.get(character) ?? QUESTION_MARK));
}

function encoderOf(label: string): Encoding['encode'] {
  if (/^utf-?8$/i.test(label)) return (text) => new TextEncoder().encode(text);
  if (/^UTF-16[LB]E$/.test(label)) return (text) => encodeUtf16(text, label === 'UTF-16LE');
  return tableEncoder(label);
}

export const webEncodings: Encodings = {
  read: (bytes) => decode(bytes, labelOf(bytes), true),
  of(fileBytes) {
    const label = labelOf(fileBytes);
    return { decode: (bytes) => decode(bytes, label), encode: encoderOf(label) };
  },
};
