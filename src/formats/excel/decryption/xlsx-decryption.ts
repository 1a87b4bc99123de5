import { createDecipheriv } from 'node:crypto';
import { eventParser, localName } from '../../xml/events.js';
import { UnsupportedError } from '../../../values/errors.js';
import { digest, littleEndian } from './hashing.js';

const SEGMENT_BYTES = 4096;
/** The specification's limit, which keeps a file from asking for endless work. */
const MAX_ROUNDS = 10_000_000;

function decryptAes(data: Buffer, key: Buffer, iv?: Buffer): Buffer {
  const decipher = createDecipheriv(`aes-${8 * key.length}-${iv ? 'cbc' : 'ecb'}`, key, iv?.subarray(0, 16) ?? null);
  return decipher.setAutoPadding(false).update(data);
}

/** Hashes a password many times over, which makes guessing it slow. */
function iteratedHash(algorithm: string, salt: Buffer, password: string, rounds: number): Buffer {
  let hash = digest(algorithm, salt, Buffer.from(password, 'utf16le'));
  for (let i = 0; i < Math.min(rounds, MAX_ROUNDS); i++) hash = digest(algorithm, littleEndian(i), hash);
  return hash;
}

const startsWith = (bytes: Buffer, start: Buffer): boolean => bytes.subarray(0, start.length).equals(start);

/** Excel 2007's scheme, which the specification calls standard. */
function decryptStandard(info: Buffer, data: Buffer, password: string): Buffer | undefined {
  const verifier = info.subarray(12 + info.readUInt32LE(8));
  const hash = digest('sha1', iteratedHash('sha1', verifier.subarray(4, 20), password, 50_000), littleEndian(0));
  const halves = [0x36, 0x5c].map((filler) =>
    digest('sha1', Buffer.from(Buffer.concat([hash], 64).map((byte) => byte ^ filler))),
  );
  const key = Buffer.concat(halves).subarray(0, info.readUInt32LE(28) / 8);

  const isRightPassword = startsWith(
    decryptAes(verifier.subarray(40, 72), key),
    digest('sha1', decryptAes(verifier.subarray(20, 36), key)),
  );
  return isRightPassword ? decryptAes(data, key) : undefined;
}

/** The attributes of the first element of each name. */
function attributesByElement(xml: string): Record<string, Record<string, string>> {
  const elements: Record<string, Record<string, string>> = {};
  const parser = eventParser();
  parser.on('opentag', ({ name, attributes }) => (elements[localName(name)] ??= attributes));
  parser.write(xml).close();
  return elements;
}

/** The scheme since Excel 2010, which the specification calls agile. */
function decryptAgile(info: Buffer, data: Buffer, password: string): Buffer | undefined {
  const { keyData, encryptedKey } = attributesByElement(info.toString('utf8', 8));
  if (
    [keyData, encryptedKey].some((each) => each.cipherAlgorithm !== 'AES' || each.cipherChaining !== 'ChainingModeCBC')
  )
    throw new UnsupportedError('A workbook that is encrypted with another cipher than AES-CBC');

  const bytesOf = (base64: string): Buffer => Buffer.from(base64, 'base64');
  const algorithm = encryptedKey.hashAlgorithm.replace('-', '');
  const salt = bytesOf(encryptedKey.saltValue);
  const hash = iteratedHash(algorithm, salt, password, Number(encryptedKey.spinCount));
  /** The specification gives each attribute its own constant `blockKey`. */
  function decryptAttribute(attribute: string, blockKey: string): Buffer {
    const key = Buffer.alloc(Number(encryptedKey.keyBits) / 8, 0x36);
    digest(algorithm, hash, Buffer.from(blockKey, 'hex')).copy(key);
    return decryptAes(bytesOf(encryptedKey[attribute]), key, salt);
  }

  const verifier = decryptAttribute('encryptedVerifierHashInput', 'fea7d2763b4b9e79').subarray(0, salt.length);
  const verifierHash = decryptAttribute('encryptedVerifierHashValue', 'd7aa0f6d3061344e');
  if (!startsWith(verifierHash, digest(algorithm, verifier))) return undefined;

  const key = decryptAttribute('encryptedKeyValue', '146e0be7abacd0d6').subarray(0, Number(keyData.keyBits) / 8);
  const segments = Array.from({ length: Math.ceil(data.length / SEGMENT_BYTES) }, (_, i) => {
    const iv = digest(keyData.hashAlgorithm.replace('-', ''), bytesOf(keyData.saltValue), littleEndian(i));
    return decryptAes(data.subarray(i * SEGMENT_BYTES, (i + 1) * SEGMENT_BYTES), key, iv);
  });
  return Buffer.concat(segments);
}

/** Returns the zip file inside an encrypted .xlsx file, or undefined if none of the passwords is right. */
export function decryptPackage(info: Buffer, encrypted: Buffer, passwords: string[]): Buffer | undefined {
  const decrypt = info.readUInt16LE(2) === 4 ? decryptAgile : decryptStandard;
  for (const password of passwords) {
    // The encrypted data is padded, and its first 8 bytes give the real size.
    const zip = decrypt(info, encrypted.subarray(8), password);
    if (zip) return zip.subarray(0, Number(encrypted.readBigUInt64LE()));
  }
  return undefined;
}
