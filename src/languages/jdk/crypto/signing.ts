import { createHmac, getHashes, sign, verify, type KeyObject } from 'node:crypto';
import { hexOf } from '../codecs.js';
import { raise } from '../objects.js';
import { bytesOf, signedBytes } from '../strings.js';
import { defineClass, namedConstants } from '../types.js';
import { digestIn, Key } from './keys.js';

/** A Mac, a Signature or a Cipher. It receives a key and then data, and is reset after each result. */
export class KeyedOperation {
  #key: Key | undefined;
  #parts: Uint8Array[] = [];

  constructor(readonly algorithm: string) {}

  get key(): Key {
    return this.#key ?? raise('IllegalStateException', `${this.algorithm} is not initialized`);
  }

  get pair(): KeyObject {
    return this.key.pair ?? raise('InvalidKeyException', `${this.algorithm} needs a public or a private key`);
  }

  init(key: Key): void {
    this.#key = key;
    this.#parts = [];
  }

  update(bytes: Int8Array, from = 0, count = bytes.length): void {
    this.#parts.push(Uint8Array.from(bytes.subarray(from, from + count)));
  }

  /** Returns all the data so far, and clears it. */
  take(last?: Int8Array): Buffer {
    if (last) this.update(last);
    return Buffer.concat(this.#parts.splice(0));
  }
}

declare module '../signatures.js' {
  interface Held {
    Mac: KeyedOperation;
    Signature: KeyedOperation;
    HmacUtils: KeyedOperation;
    HmacAlgorithms: string;
  }
}

function instanceFor(algorithm: string, form: RegExp): KeyedOperation {
  const isKnown = form.test(algorithm) && getHashes().includes(digestIn(algorithm));
  return isKnown
    ? new KeyedOperation(algorithm)
    : raise('NoSuchAlgorithmException', `Algorithm ${algorithm} not available`);
}

const hmac = (algorithm: string, key: Uint8Array | Int8Array, data: Uint8Array | Int8Array): Int8Array =>
  signedBytes(createHmac(digestIn(algorithm), key).update(data).digest());

defineClass('Mac', 'javax.crypto.Mac', {}, () => ({
  'static Mac getInstance(String)': (algorithm: string) => instanceFor(algorithm, /^Hmac(MD5|SHA[\d/-]+)$/i),
  'String getAlgorithm()': ({ algorithm }: KeyedOperation) => algorithm,
  'void init(Key)': (self: KeyedOperation, key: Key) => self.init(key),
  'void update(byte[],int=,int=)': (self: KeyedOperation, bytes: Int8Array, from?: number, count?: number) =>
    self.update(bytes, from, count),
  'byte[] doFinal(byte[]=)': (self: KeyedOperation, last?: Int8Array) =>
    hmac(self.algorithm, self.key.bytes, self.take(last)),
  'void reset()': (self: KeyedOperation) => self.take(),
}));

defineClass('Signature', 'java.security.Signature', {}, () => ({
  'static Signature getInstance(String)': (algorithm: string) =>
    instanceFor(algorithm, /^(MD5|SHA[\d/-]*)with(RSA|ECDSA)$/i),
  'void initSign|initVerify(Key)': (self: KeyedOperation, key: Key) => self.init(key),
  'void update(byte[],int=,int=)': (self: KeyedOperation, bytes: Int8Array, from?: number, count?: number) =>
    self.update(bytes, from, count),
  'byte[] sign()': (self: KeyedOperation) => signedBytes(sign(digestIn(self.algorithm), self.take(), self.pair)),
  'boolean verify(byte[])': (self: KeyedOperation, signature: Int8Array) =>
    verify(digestIn(self.algorithm), self.take(), self.pair, signature),
}));

const bytesIn = (data: string | Int8Array): Int8Array => (typeof data === 'string' ? bytesOf(data, 'UTF-8') : data);
const digests = ['Md5', 'Sha1', 'Sha256', 'Sha384', 'Sha512'];

defineClass('HmacUtils', 'org.apache.commons.codec.digest.HmacUtils', {}, (): object =>
  Object.fromEntries(
    ['String', 'byte[]'].flatMap((type) => {
      type Data = string | Int8Array;
      const own = ({ algorithm, key }: KeyedOperation, data: Data): Int8Array =>
        hmac(algorithm, key.bytes, bytesIn(data));

      return Object.entries({
        [`new(Object,${type})`](algorithm: string, key: Data): KeyedOperation {
          const made = new KeyedOperation(algorithm.replaceAll('_', ''));
          made.init(new Key('SecretKeySpec', bytesIn(key)));
          return made;
        },
        [`byte[] hmac(${type})`]: own,
        [`String hmacHex(${type})`]: (self: KeyedOperation, data: Data) => hexOf(own(self, data)),
        ...Object.fromEntries(
          digests.flatMap((name): [string, unknown][] => {
            const once = (key: Data, data: Data): Int8Array => hmac(name, bytesIn(key), bytesIn(data));
            return [
              [`static byte[] hmac${name}(${type},${type})`, once],
              [`static String hmac${name}Hex(${type},${type})`, (key: Data, data: Data) => hexOf(once(key, data))],
            ];
          }),
        ),
      });
    }),
  ),
);

defineClass('HmacAlgorithms', 'org.apache.commons.codec.digest.HmacAlgorithms', {}, () =>
  namedConstants('HmacAlgorithms', ['HMAC_MD5', 'HMAC_SHA_1', 'HMAC_SHA_256', 'HMAC_SHA_384', 'HMAC_SHA_512']),
);
