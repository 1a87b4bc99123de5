import { createHash } from 'node:crypto';
import { passwordHash } from '../sheet-editor.js';
import { id } from '../xls/xls-records.js';

/** Decrypts the data of a record in place. `at` is the place of that data in the stream. */
type Decrypter = (data: Buffer, at: number, skipped: number) => void;

const BLOCK_BYTES = 1024;
/** BOF and the records about locks and shared editing are left as they are. */
const PLAIN_RECORDS = [id.BOF, id.FILEPASS, 0xe1, 0x138, 0x194, 0x195, 0x196];
/** A record that says nothing, which takes the place of the one that tells of the encryption. */
const INTERFACE_END = 0xe2;

export const digest = (algorithm: string, ...parts: Buffer[]): Buffer =>
  createHash(algorithm).update(Buffer.concat(parts)).digest();

export function littleEndian(number: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(number);
  return bytes;
}

/** The first bytes of an RC4 key stream. OpenSSL no longer offers this cipher. */
function keyStream(key: Buffer): Buffer {
  const state = Uint8Array.from({ length: 256 }, (_, i) => i);
  function swap(i: number, j: number): void {
    const held = state[i];
    state[i] = state[j];
    state[j] = held;
  }
  for (let i = 0, j = 0; i < 256; i++) swap(i, (j = (j + state[i] + key[i % key.length]) & 255));
  const stream = Buffer.alloc(BLOCK_BYTES);
  for (let at = 0, j = 0; at < BLOCK_BYTES; at++) {
    const i = (at + 1) & 255;
    swap(i, (j = (j + state[i]) & 255));
    stream[at] = state[(state[i] + state[j]) & 255];
  }
  return stream;
}

/** `proof` is 16 bytes and their digest, encrypted. Gives undefined if the keys do not open it. */
function rc4Decrypter(algorithm: string, keyOf: (block: number) => Buffer, proof: Buffer): Decrypter | undefined {
  let block = 0;
  let stream = keyStream(keyOf(block));
  const opened = Buffer.from(proof.map((byte, i) => byte ^ stream[i]));
  if (!digest(algorithm, opened.subarray(0, 16)).equals(opened.subarray(16))) return undefined;
  return (data, at, skipped) => {
    for (let i = skipped; i < data.length; i++) {
      const wanted = Math.floor((at + i) / BLOCK_BYTES);
      if (wanted !== block) stream = keyStream(keyOf((block = wanted)));
      data[i] ^= stream[(at + i) % BLOCK_BYTES];
    }
  };
}

/** Excel 97's scheme. */
function md5Decrypter(header: Buffer, password: Buffer): Decrypter | undefined {
  const salted = Buffer.concat([digest('md5', password).subarray(0, 5), header.subarray(6, 22)]);
  const secret = digest('md5', ...Array<Buffer>(16).fill(salted)).subarray(0, 5);
  return rc4Decrypter('md5', (block) => digest('md5', secret, littleEndian(block)), header.subarray(22, 54));
}

/** Excel 2002's scheme, which the specification calls RC4 CryptoAPI. */
function sha1Decrypter(header: Buffer, password: Buffer): Decrypter | undefined {
  const keyBytes = (header.readUInt32LE(30) || 40) / 8;
  const verifier = header.subarray(14 + header.readUInt32LE(10));
  const secret = digest('sha1', verifier.subarray(4, 20), password);
  const keyOf = (block: number): Buffer =>
    Buffer.concat([digest('sha1', secret, littleEndian(block)).subarray(0, keyBytes)], keyBytes === 5 ? 16 : keyBytes);
  return rc4Decrypter('sha1', keyOf, Buffer.concat([verifier.subarray(20, 36), verifier.subarray(40, 60)]));
}

const XOR_PADDING = Buffer.from('bbffffbaffffb98000be0f00bf0f00', 'hex');
const rotated = (byte: number, bits: number): number => ((byte << bits) | (byte >> (8 - bits))) & 255;

/** Excel 95's scheme, which only disguises the bytes. */
function xorDecrypter(header: Buffer, password: string): Decrypter | undefined {
  const [key, hash] = [header.subarray(-4, -2), header.readUInt16LE(header.length - 2)];
  if (hash !== passwordHash(password.slice(0, 15))) return undefined;
  const mask = Buffer.concat([Buffer.from(password.slice(0, 15), 'latin1'), XOR_PADDING], 16).map((byte, i) =>
    rotated(byte ^ key[i % 2], 2),
  );
  return (data, at, skipped) => {
    for (let i = skipped; i < data.length; i++) data[i] = rotated(data[i], 3) ^ mask[(at + data.length + i) % 16];
  };
}

function decrypterFor(header: Buffer, password: string): Decrypter | undefined {
  if (header.length <= 6) return xorDecrypter(header, password);
  return (header.readUInt16LE(2) === 1 ? md5Decrypter : sha1Decrypter)(header, Buffer.from(password, 'utf16le'));
}

/** Decrypts the records of an .xls workbook in place. Gives false if none of the passwords fits. */
export function decryptRecords(stream: Buffer, passwords: string[]): boolean {
  let decrypt: Decrypter | undefined;
  for (let at = 0; at + 4 <= stream.length;) {
    const recordId = stream.readUInt16LE(at);
    const data = stream.subarray(at + 4, at + 4 + stream.readUInt16LE(at + 2));
    if (recordId === id.FILEPASS) {
      decrypt = passwords.map((password) => decrypterFor(data, password)).find(Boolean);
      if (!decrypt) return false;
      stream.writeUInt16LE(INTERFACE_END, at);
    }
    // A sheet's place in the stream stays readable.
    if (!PLAIN_RECORDS.includes(recordId)) decrypt?.(data, at + 4, recordId === id.BOUNDSHEET ? 4 : 0);
    at += 4 + data.length;
  }
  return true;
}
