// These modules are loaded on first use, so that runs which do not need them start sooner.
let crypto: typeof import('node:crypto') | undefined;
let zlib: typeof import('node:zlib') | undefined;
const cryptoModule = (): NonNullable<typeof crypto> => (crypto ??= process.getBuiltinModule('node:crypto'));
export const zlibModule = (): NonNullable<typeof zlib> => (zlib ??= process.getBuiltinModule('node:zlib'));

export type Digest = 'MD5' | 'SHA-1' | 'SHA-256';
export type Checksum = 'CRC32' | 'ADLER32';

export function digestOf(kind: Digest, parts: Iterable<string | Uint8Array>): Buffer {
  const hash = cryptoModule().createHash(kind);
  for (const part of parts) hash.update(part);
  return hash.digest();
}

/** Several times quicker than `digestOf`, since it makes neither a hash object nor a buffer. */
export const hexDigestOf = (kind: Digest, data: string | Uint8Array): string => cryptoModule().hash(kind, data);

export function checksumOf(kind: Checksum, parts: Iterable<string | Uint8Array>): number {
  const update = kind === 'CRC32' ? zlibModule().crc32 : adler32;
  let sum = kind === 'CRC32' ? 0 : 1;
  for (const part of parts) if (part.length) sum = update(part, sum);
  return sum;
}

function adler32(data: string | Uint8Array, sum: number): number {
  let low = sum & 0xffff;
  let high = sum >>> 16;
  for (const byte of typeof data === 'string' ? Buffer.from(data) : data) {
    low = (low + byte) % 65_521;
    high = (high + low) % 65_521;
  }
  return high * 0x10000 + low;
}
