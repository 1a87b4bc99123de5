import { createPrivateKey, createPublicKey, pbkdf2Sync, randomFillSync, randomInt, type KeyObject } from 'node:crypto';
import { hashNamed } from '../codecs.js';
import { raise, rethrowAs } from '../objects.js';
import { signedBytes, unsignedBytes } from '../strings.js';
import { defineClass, typeNamed, type JavaType } from '../types.js';

/** A key, or the bytes from which one is made. */
export class Key {
  readonly bytes: Buffer;

  constructor(
    private readonly id: string,
    bytes: Int8Array | Buffer,
    readonly algorithm = '',
    /** Set on a public or a private key. */
    readonly pair?: KeyObject,
  ) {
    this.bytes = Buffer.from(Uint8Array.from(bytes));
  }

  get javaType(): JavaType {
    return typeNamed(this.id);
  }
}

export interface CipherParameters {
  iv: Buffer;
  tagBytes?: number;
}

interface Password {
  password: string;
  salt: Buffer;
  rounds: number;
  bits: number;
}

declare module '../signatures.js' {
  interface Held extends Record<
    | 'Key'
    | 'SecretKey'
    | 'SecretKeySpec'
    | 'PublicKey'
    | 'PrivateKey'
    | 'KeySpec'
    | 'DESKeySpec'
    | 'DESedeKeySpec'
    | 'X509EncodedKeySpec'
    | 'PKCS8EncodedKeySpec',
    Key
  > {
    AlgorithmParameterSpec: CipherParameters;
    IvParameterSpec: CipherParameters;
    GCMParameterSpec: CipherParameters;
    PBEKeySpec: Password;
    SecretKeyFactory: { algorithm: string };
    KeyFactory: { algorithm: string };
  }
}

/** Node's name for the digest in a name such as `HmacSHA256` or `SHA1withRSA`. */
export const digestIn = (algorithm: string): string =>
  hashNamed(
    /MD5|SHA3-\d+|SHA-?\d*(\/\d+)?/i.exec(algorithm)?.[0] ??
      raise('NoSuchAlgorithmException', `Algorithm ${algorithm} not available`),
  );

const copyOf = (bytes: Int8Array): Buffer => Buffer.from(unsignedBytes(bytes));

defineClass('Key', 'java.security.Key', {}, () => ({
  'byte[] getEncoded()': ({ bytes }: Key) => signedBytes(Buffer.from(bytes)),
  'String getAlgorithm()': ({ algorithm }: Key) => algorithm,
}));
defineClass('SecretKey', 'javax.crypto.SecretKey', { parents: ['Key'] });
defineClass('PublicKey', ['java.security.PublicKey', 'java.security.interfaces.RSAPublicKey'], { parents: ['Key'] });
defineClass('PrivateKey', ['java.security.PrivateKey', 'java.security.interfaces.RSAPrivateKey'], { parents: ['Key'] });
defineClass('KeySpec', 'java.security.spec.KeySpec', {});

const secretKey = (bytes: Int8Array | Buffer, algorithm: string): Key =>
  bytes.length ? new Key('SecretKeySpec', bytes, algorithm) : raise('IllegalArgumentException', 'Empty key');

defineClass('SecretKeySpec', 'javax.crypto.spec.SecretKeySpec', { parents: ['SecretKey', 'KeySpec'] }, () => ({
  'new(byte[],String)': secretKey,
  'new(byte[],int,int,String)': (bytes: Int8Array, from: number, count: number, algorithm: string) =>
    secretKey(bytes.subarray(from, from + count), algorithm),
}));

for (const [id, size] of [
  ['DESKeySpec', 8],
  ['DESedeKeySpec', 24],
] as const)
  defineClass(id, `javax.crypto.spec.${id}`, { parents: ['KeySpec'] }, () => ({
    'new(byte[])': (bytes: Int8Array) =>
      bytes.length < size ? raise('InvalidKeyException', 'Wrong key size') : new Key(id, bytes.subarray(0, size)),
  }));

for (const id of ['X509EncodedKeySpec', 'PKCS8EncodedKeySpec'] as const)
  defineClass(id, `java.security.spec.${id}`, { parents: ['KeySpec'] }, () => ({
    'new(byte[])': (bytes: Int8Array) => new Key(id, bytes),
  }));

defineClass('PBEKeySpec', 'javax.crypto.spec.PBEKeySpec', { parents: ['KeySpec'] }, () => ({
  'new(char[],byte[],int,int)': (codes: number[], salt: Int8Array, rounds: number, bits: number) => ({
    password: String.fromCharCode(...codes),
    salt: copyOf(salt),
    rounds,
    bits,
  }),
}));

defineClass('AlgorithmParameterSpec', 'java.security.spec.AlgorithmParameterSpec', {});
defineClass('IvParameterSpec', 'javax.crypto.spec.IvParameterSpec', { parents: ['AlgorithmParameterSpec'] }, () => ({
  'new(byte[],int=,int=)': (bytes: Int8Array, from = 0, count = bytes.length) => ({
    iv: copyOf(bytes.subarray(from, from + count)),
  }),
  'byte[] getIV()': ({ iv }: CipherParameters) => signedBytes(Buffer.from(iv)),
}));
defineClass('GCMParameterSpec', 'javax.crypto.spec.GCMParameterSpec', { parents: ['AlgorithmParameterSpec'] }, () => ({
  'new(int,byte[])': (bits: number, bytes: Int8Array) => ({ iv: copyOf(bytes), tagBytes: bits / 8 }),
}));

function derivedKey(algorithm: string, spec: Key | Password): Key {
  if (spec instanceof Key) return secretKey(spec.bytes, algorithm);
  if (!/^PBKDF2With/i.test(algorithm)) raise('NoSuchAlgorithmException', `${algorithm} SecretKeyFactory not available`);
  return secretKey(pbkdf2Sync(spec.password, spec.salt, spec.rounds, spec.bits / 8, digestIn(algorithm)), algorithm);
}

defineClass('SecretKeyFactory', 'javax.crypto.SecretKeyFactory', {}, () => ({
  'static SecretKeyFactory getInstance(String)': (algorithm: string) => ({ algorithm }),
  'SecretKey generateSecret(KeySpec)': ({ algorithm }: { algorithm: string }, spec: Key) => derivedKey(algorithm, spec),
}));

defineClass('KeyFactory', 'java.security.KeyFactory', {}, () => ({
  'static KeyFactory getInstance(String)': (algorithm: string) => ({ algorithm }),
  'PublicKey generatePublic(KeySpec)': ({ algorithm }: { algorithm: string }, { bytes: key }: Key) =>
    new Key(
      'PublicKey',
      key,
      algorithm,
      rethrowAs('InvalidKeySpecException', () => createPublicKey({ key, format: 'der', type: 'spki' })),
    ),
  'PrivateKey generatePrivate(KeySpec)': ({ algorithm }: { algorithm: string }, { bytes: key }: Key) =>
    new Key(
      'PrivateKey',
      key,
      algorithm,
      rethrowAs('InvalidKeySpecException', () => createPrivateKey({ key, format: 'der', type: 'pkcs8' })),
    ),
}));

defineClass('SecureRandom', 'java.security.SecureRandom', { hasEffects: true }, () => ({
  'new()': () => ({}),
  'void nextBytes(byte[])': (_: unknown, bytes: Int8Array) => randomFillSync(bytes),
  'int nextInt(int)': (_: unknown, bound: number) => randomInt(bound),
}));
