import {
  constants as modes,
  createCipheriv,
  createDecipheriv,
  privateDecrypt,
  privateEncrypt,
  publicDecrypt,
  publicEncrypt,
  randomBytes,
  type CipherGCMTypes,
} from 'node:crypto';
import { UnsupportedError } from '../../../values/errors.js';
import { raise, rethrowAs } from '../objects.js';
import { signedBytes } from '../strings.js';
import { constants, defineClass } from '../types.js';
import type { CipherParameters, Key } from './keys.js';
import { KeyedOperation } from './signing.js';

export const ENCRYPT_MODE = 1;
export const DECRYPT_MODE = 2;
const KNOWN =
  /^((AES|DES|DESEDE|TRIPLEDES)(\/(ECB|CBC|CFB|OFB|CTR|GCM)\/(PKCS5|NO)PADDING)?|RSA(\/ECB\/(PKCS1|OAEP|OAEPWITHSHA-1ANDMGF1)PADDING)?)$/;

export class Cipher extends KeyedOperation {
  readonly #kind: string;
  readonly #mode: string;
  readonly #padding: string;
  #encrypts = true;
  parameters: CipherParameters | undefined;
  associated: Int8Array[] = [];

  constructor(transformation: string) {
    super(transformation);
    const name = transformation.toUpperCase();
    if (!KNOWN.test(name)) throw new UnsupportedError(`The cipher ${transformation}`);
    const [kind, mode = 'ECB', padding = 'PKCS5PADDING'] = name.split('/');
    this.#kind = kind;
    this.#mode = mode;
    this.#padding = padding;
  }

  get blockSize(): number {
    return this.#kind === 'AES' ? 16 : 8;
  }

  start(direction: number, key: Key, parameters?: CipherParameters): void {
    const sizes = { AES: [16, 24, 32], DES: [8], RSA: [key.bytes.length] }[this.#kind] ?? [24];
    if (!sizes.includes(key.bytes.length))
      raise('InvalidKeyException', `Invalid ${this.#kind} key length: ${key.bytes.length} bytes`);
    this.#encrypts = direction === ENCRYPT_MODE;
    const needsIv = this.#mode !== 'ECB' && !parameters;
    if (needsIv && !this.#encrypts) raise('InvalidKeyException', 'Parameters missing');
    this.parameters = needsIv ? { iv: randomBytes(this.#mode === 'GCM' ? 12 : this.blockSize) } : parameters;
    this.init(key);
  }

  finish(last?: Int8Array): Int8Array {
    const data = this.take(last);
    const work = (): Buffer => (this.#kind === 'RSA' ? this.#withPair(data) : this.#withSecret(data));
    return signedBytes(rethrowAs(this.#encrypts ? 'IllegalBlockSizeException' : 'BadPaddingException', work));
  }

  #withSecret(data: Buffer): Buffer {
    const { bytes } = this.key;
    // OpenSSL no longer has single DES. Triple DES with the same key three times is equivalent.
    const key = this.#kind === 'DES' ? Buffer.concat([bytes, bytes, bytes]) : bytes;
    const name =
      `${this.#kind === 'AES' ? `aes-${8 * key.length}` : 'des-ede3'}-${this.#mode.toLowerCase()}` as CipherGCMTypes;
    const { iv = Buffer.alloc(0), tagBytes: authTagLength = 16 } = this.parameters ?? {};
    const hasTag = this.#mode === 'GCM';
    // OpenSSL pads only in block modes, but Java also pads in CFB and OFB.
    const pads = this.#padding === 'PKCS5PADDING' && !hasTag && this.#mode !== 'CTR';
    const associated = this.associated.splice(0);
    if (this.#encrypts) {
      const cipher = createCipheriv(name, key, iv, hasTag ? { authTagLength } : {}).setAutoPadding(false);
      for (const part of associated) cipher.setAAD(part);
      const missing = pads ? this.blockSize - (data.length % this.blockSize) : 0;
      const parts = [cipher.update(data), cipher.update(Buffer.alloc(missing, missing)), cipher.final()];
      return Buffer.concat(hasTag ? [...parts, cipher.getAuthTag()] : parts);
    }

    const decipher = createDecipheriv(name, key, iv, hasTag ? { authTagLength } : {}).setAutoPadding(false);
    if (hasTag) decipher.setAuthTag(data.subarray(-authTagLength));
    for (const part of associated) decipher.setAAD(part);
    const plain = Buffer.concat([decipher.update(hasTag ? data.subarray(0, -authTagLength) : data), decipher.final()]);
    return pads ? this.#unpadded(plain) : plain;
  }

  #unpadded(plain: Buffer): Buffer {
    const count = plain.at(-1);
    if (count === undefined) return plain;
    if (!count || count > this.blockSize || plain.subarray(-count).some((byte) => byte !== count))
      throw new Error(
        'Given final block not properly padded. Such issues can arise if a bad key is used during decryption.',
      );
    return plain.subarray(0, -count);
  }

  #withPair(data: Buffer): Buffer {
    const { pair: key } = this;
    const padding = this.#padding.startsWith('OAEP') ? modes.RSA_PKCS1_OAEP_PADDING : modes.RSA_PKCS1_PADDING;
    if (key.type === 'public') return (this.#encrypts ? publicEncrypt : publicDecrypt)({ key, padding }, data);
    return (this.#encrypts ? privateEncrypt : privateDecrypt)({ key, padding }, data);
  }
}

declare module '../signatures.js' {
  interface Held {
    Cipher: Cipher;
  }
}

defineClass('Cipher', 'javax.crypto.Cipher', {}, () => ({
  'static Cipher getInstance(String)': (transformation: string) => new Cipher(transformation),
  'void init(int,Key,AlgorithmParameterSpec=)': (
    self: Cipher,
    direction: number,
    key: Key,
    parameters?: CipherParameters,
  ) => self.start(direction, key, parameters),
  'void init(int,Key,SecureRandom)': (self: Cipher, direction: number, key: Key) => self.start(direction, key),
  'void updateAAD(byte[])': (self: Cipher, bytes: Int8Array) => self.associated.push(bytes.slice()),
  'byte[] doFinal(byte[]=,int=,int=)': (self: Cipher, bytes?: Int8Array, from = 0, count = Infinity) =>
    self.finish(bytes?.subarray(from, from + count)),
  'byte[] getIV()': ({ parameters }: Cipher) => (parameters ? signedBytes(Buffer.from(parameters.iv)) : null),
  'int getBlockSize()': ({ blockSize }: Cipher) => blockSize,
  ...constants('int', { ENCRYPT_MODE, DECRYPT_MODE }),
}));
