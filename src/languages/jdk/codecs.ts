import { createHash, randomUUID, type Hash } from 'node:crypto';
import { crc32 } from 'node:zlib';
import { raise, rethrowAs } from './objects.js';
import { bytesOf, decoded, signedBytes, unsignedBytes } from './strings.js';
import { defineClass, typeNamed } from './types.js';

/** Node's name for one of Java's digests. */
export const hashNamed = (algorithm: string): string =>
  algorithm.toLowerCase().replace(/^sha$/, 'sha1').replace(/^sha-/, 'sha').replace('/', '-');

class Digest {
  #hash: Hash;

  constructor(readonly algorithm: string) {
    this.#hash = this.reset();
  }

  reset(): Hash {
    return (this.#hash = rethrowAs('NoSuchAlgorithmException', () => createHash(hashNamed(this.algorithm))));
  }

  update(bytes: Int8Array): void {
    this.#hash.update(bytes);
  }

  digest(last?: Int8Array): Int8Array {
    if (last) this.update(last);
    const bytes = this.#hash.digest();
    this.reset();
    return signedBytes(bytes);
  }
}

class Base64Coder {
  constructor(
    readonly style: 'basic' | 'url' | 'mime',
    readonly pads = true,
  ) {}

  encode(bytes: Int8Array): string {
    const padded = unsignedBytes(bytes).toString('base64');
    const text = this.pads ? padded : padded.replace(/=+$/, '');
    if (this.style === 'url') return text.replaceAll('+', '-').replaceAll('/', '_');
    return this.style === 'mime' ? text.replace(/.{76}(?=.)/g, '$&\r\n') : text;
  }

  decode(text: string): Int8Array {
    const alphabet = this.style === 'url' ? /^[\w-]*={0,2}$/ : /^[A-Za-z\d+/]*={0,2}$/;
    if (this.style !== 'mime' && !alphabet.test(text)) raise('IllegalArgumentException', 'Illegal base64 character');
    return signedBytes(Buffer.from(text, 'base64'));
  }
}

class Uuid {
  constructor(readonly text: string) {}

  equals(other: unknown): boolean {
    return other instanceof Uuid && other.text === this.text;
  }

  toString(): string {
    return this.text;
  }
}

class Checksum {
  value = 0;
}

declare module './signatures.js' {
  interface Held {
    MessageDigest: Digest;
    Base64Coder: Base64Coder;
    UUID: Uuid;
    CRC32: Checksum;
  }
}

export const hexOf = (bytes: Int8Array): string => unsignedBytes(bytes).toString('hex');

defineClass(
  'MessageDigest',
  'java.security.MessageDigest',
  { heldBy: Digest },
  {
    'static MessageDigest getInstance(String)': (algorithm) => new Digest(algorithm),
    'void update(byte[],int=,int=)': (self, bytes, from = 0, count = bytes.length) =>
      self.update(bytes.subarray(from, from + count)),
    'void update(byte)': (self, byte) => self.update(Int8Array.of(byte)),
    'byte[] digest(byte[]=)': (self, last) => self.digest(last),
    'void reset()': (self) => self.reset(),
    'String getAlgorithm()': (self) => self.algorithm,
    'static boolean isEqual(byte[],byte[])': (a, b) => unsignedBytes(a).equals(unsignedBytes(b)),
  },
);

defineClass(
  'CRC32',
  'java.util.zip.CRC32',
  { heldBy: Checksum },
  {
    'new()': () => new Checksum(),
    'void update(byte[])': (self, bytes) => (self.value = crc32(unsignedBytes(bytes), self.value)),
    'long getValue()': (self) => self.value,
    'void reset()': (self) => (self.value = 0),
  },
);

defineClass(
  'Base64',
  'java.util.Base64',
  {},
  {
    'static Base64Coder getEncoder|getDecoder()': () => new Base64Coder('basic'),
    'static Base64Coder getUrlEncoder|getUrlDecoder()': () => new Base64Coder('url'),
    'static Base64Coder getMimeEncoder|getMimeDecoder()': () => new Base64Coder('mime'),
  },
);

defineClass(
  'Base64Coder',
  ['java.util.Base64.Encoder', 'java.util.Base64.Decoder'],
  { heldBy: Base64Coder },
  {
    'Base64Coder withoutPadding()': (self) => new Base64Coder(self.style, false),
    'String encodeToString(byte[])': (self, bytes) => self.encode(bytes),
    'byte[] encode(byte[])': (self, bytes) => bytesOf(self.encode(bytes), 'UTF-8'),
    'byte[] decode(String)': (self, text) => self.decode(text),
    'byte[] decode(byte[])': (self, bytes) => self.decode(decoded(bytes, 'UTF-8')),
  },
);

const basic = new Base64Coder('basic');
const mime = new Base64Coder('mime');
const commonsBase64 = (bytes: Int8Array, isChunked = false): Int8Array =>
  bytesOf(isChunked && bytes.length ? `${mime.encode(bytes)}\r\n` : basic.encode(bytes), 'UTF-8');

defineClass(
  'CommonsBase64',
  'org.apache.commons.codec.binary.Base64',
  {},
  {
    'new()': () => ({ javaType: typeNamed('CommonsBase64') }),
    'byte[] encode(byte[])': (_, bytes) => commonsBase64(bytes),
    'String encodeToString|encodeAsString(byte[])': (_, bytes) => basic.encode(bytes),
    'byte[] decode(String)': (_, text) => mime.decode(text),
    'byte[] decode(byte[])': (_, bytes) => mime.decode(decoded(bytes, 'UTF-8')),
    'static byte[] encodeBase64(byte[],boolean=)': commonsBase64,
    'static byte[] encodeBase64Chunked(byte[])': (bytes) => commonsBase64(bytes, true),
    'static String encodeBase64String(byte[])': (bytes) => basic.encode(bytes),
    'static String encodeBase64URLSafeString(byte[])': (bytes) => new Base64Coder('url', false).encode(bytes),
    'static byte[] decodeBase64(byte[])': (bytes) => mime.decode(decoded(bytes, 'UTF-8')),
    'boolean isUrlSafe()': () => false,
    'static boolean isBase64(String)': (text) => /^[\w+/=\s-]*$/.test(text),
    'static byte[] decodeBase64(String)': (text) => mime.decode(text),
  },
);

export const bytesOfHex = (hex: string): Int8Array =>
  /^([\da-f]{2})*$/i.test(hex)
    ? signedBytes(Buffer.from(hex, 'hex'))
    : raise('IllegalArgumentException', 'The text is not hexadecimal.');

defineClass(
  'Hex',
  'org.apache.commons.codec.binary.Hex',
  {},
  {
    'static String encodeHexString(byte[])': hexOf,
    'static char[] encodeHex(byte[])': (bytes) => [...Buffer.from(hexOf(bytes))],
    'static byte[] decodeHex(String)': bytesOfHex,
    'static byte[] decodeHex(char[])': (codes) => bytesOfHex(Buffer.from(codes).toString()),
  },
);

defineClass(
  'CodecStringUtils',
  'org.apache.commons.codec.binary.StringUtils',
  {},
  Object.fromEntries(
    Object.entries({ Utf8: 'UTF-8', Utf16: 'UTF-16', UsAscii: 'US-ASCII', Iso8859_1: 'ISO-8859-1' }).flatMap(
      ([name, charset]): [string, unknown][] => [
        [`static String newString${name}(byte[]?)`, (bytes: Int8Array | null) => bytes && decoded(bytes, charset)],
        [
          `static byte[] getBytes${name}(String?)`,
          (text: string | null) => (text === null ? null : bytesOf(text, charset)),
        ],
      ],
    ),
  ) as object,
);

defineClass(
  'DigestUtils',
  'org.apache.commons.codec.digest.DigestUtils',
  {},
  {
    ...(Object.fromEntries(
      ['md5', 'sha', 'sha1', 'sha256', 'sha384', 'sha512'].flatMap((name) => {
        const digest = (data: string | Int8Array): Int8Array =>
          new Digest(name).digest(typeof data === 'string' ? bytesOf(data, 'UTF-8') : data);
        return ['String', 'byte[]'].flatMap((type): [string, unknown][] => [
          [`static byte[] ${name}(${type})`, digest],
          [`static String ${name}Hex(${type})`, (data: string | Int8Array) => hexOf(digest(data))],
        ]);
      }),
    ) as object),
  },
);

function nameUuid(name: Int8Array): Uuid {
  const bytes = new Digest('MD5').digest(name);
  bytes[6] = (bytes[6] & 0x0f) | 0x30;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return new Uuid(hexOf(bytes).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));
}

defineClass(
  'UUID',
  'java.util.UUID',
  { heldBy: Uuid },
  {
    'static UUID randomUUID()': () => new Uuid(randomUUID()),
    'static UUID nameUUIDFromBytes(byte[])': nameUuid,
    'static UUID fromString(String)': (text) =>
      /^[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8}$/i.test(text)
        ? new Uuid(text.toLowerCase())
        : raise('IllegalArgumentException', `Invalid UUID string: ${text}`),
  },
);
