import { passwordHash } from '../password-hash.js';
import { id, RECORD_HEADER_BYTES } from '../xls/xls-records.js';
import { digest, littleEndian } from './hashing.js';

/** Decrypts a record's data in place, but for its first `plainBytes`. `at` is the data's offset in the stream. */
type Decrypter = (data: Buffer, at: number, plainBytes: number) => void;

/** RC4 starts again with a new key after each block of the stream. */
const BLOCK_BYTES = 1024;

/** These records are never encrypted. Most are about locks and shared editing. */
const PLAIN_RECORDS = [id.BOF, id.FILEPASS, id.INTERFACEHDR, id.RRDHEAD, id.USREXCL, id.FILELOCK, id.RRDINFO];

/** The RC4 key stream for one block. It is computed here because OpenSSL no longer offers this cipher. */
function keyStream(key: Buffer): Buffer {
  const state = Uint8Array.from({ length: 256 }, (_, i) => i);
  function swap(i: number, j: number): void {
    const held = state[i];
    state[i] = state[j];
    state[j] = held;
  }
  for (let i = 0, j = 0; i < 256; i++) {
    j = (j + state[i] + key[i % key.length]) & 255;
    swap(i, j);
  }

  const stream = Buffer.alloc(BLOCK_BYTES);
  for (let at = 0, j = 0; at < BLOCK_BYTES; at++) {
    const i = (at + 1) & 255;
    j = (j + state[i]) & 255;
    swap(i, j);
    stream[at] = state[(state[i] + state[j]) & 255];
  }
  return stream;
}

/** `verifier` is 16 bytes followed by their digest, all encrypted. Returns undefined if the keys do not decrypt it. */
function rc4Decrypter(algorithm: string, keyOf: (block: number) => Buffer, verifier: Buffer): Decrypter | undefined {
  let currentBlock = 0;
  let stream = keyStream(keyOf(currentBlock));
  const plain = Buffer.from(verifier.map((byte, i) => byte ^ stream[i]));
  if (!digest(algorithm, plain.subarray(0, 16)).equals(plain.subarray(16))) return undefined;

  return (data, at, plainBytes) => {
    for (let i = plainBytes; i < data.length; i++) {
      const block = Math.floor((at + i) / BLOCK_BYTES);
      if (block !== currentBlock) {
        currentBlock = block;
        stream = keyStream(keyOf(block));
      }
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
  // A key of 40 bits is padded with zeros to 128.
  const keyOf = (block: number): Buffer =>
    Buffer.concat([digest('sha1', secret, littleEndian(block)).subarray(0, keyBytes)], keyBytes === 5 ? 16 : keyBytes);
  return rc4Decrypter('sha1', keyOf, Buffer.concat([verifier.subarray(20, 36), verifier.subarray(40, 60)]));
}

const XOR_PADDING = Buffer.from('bbffffbaffffb98000be0f00bf0f00', 'hex');
const rotateLeft = (byte: number, bits: number): number => ((byte << bits) | (byte >> (8 - bits))) & 255;

/** Excel 95's scheme, which only obfuscates the bytes. */
function xorDecrypter(header: Buffer, password: string): Decrypter | undefined {
  const key = header.subarray(-4, -2);
  const hash = header.readUInt16LE(header.length - 2);
  if (hash !== passwordHash(password.slice(0, 15))) return undefined;

  const mask = Buffer.concat([Buffer.from(password.slice(0, 15), 'latin1'), XOR_PADDING], 16).map((byte, i) =>
    rotateLeft(byte ^ key[i % 2], 2),
  );
  return (data, at, plainBytes) => {
    for (let i = plainBytes; i < data.length; i++) data[i] = rotateLeft(data[i], 3) ^ mask[(at + data.length + i) % 16];
  };
}

/** `header` is the data of the FILEPASS record, which says which scheme is used. */
function decrypterFor(header: Buffer, password: string): Decrypter | undefined {
  if (header.length <= 6) return xorDecrypter(header, password);
  return (header.readUInt16LE(2) === 1 ? md5Decrypter : sha1Decrypter)(header, Buffer.from(password, 'utf16le'));
}

/** Decrypts the records of an .xls workbook in place. Returns false if none of the passwords is right. */
export function decryptRecords(stream: Buffer, passwords: string[]): boolean {
  let decrypt: Decrypter | undefined;
  let at = 0;
  while (at + RECORD_HEADER_BYTES <= stream.length) {
    const recordId = stream.readUInt16LE(at);
    const start = at + RECORD_HEADER_BYTES;
    const data = stream.subarray(start, start + stream.readUInt16LE(at + 2));
    if (recordId === id.FILEPASS) {
      decrypt = passwords.map((password) => decrypterFor(data, password)).find(Boolean);
      if (!decrypt) return false;
    }
    // A BOUNDSHEET record starts with its sheet's offset in the stream, which is not encrypted.
    if (!PLAIN_RECORDS.includes(recordId)) decrypt?.(data, start, recordId === id.BOUNDSHEET ? 4 : 0);
    at = start + data.length;
  }
  return true;
}
