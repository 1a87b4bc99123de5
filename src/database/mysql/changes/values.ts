import iconv from 'iconv-lite';
import { ChangesLost } from '../../change-log.js';

/**
 * How a column's values are stored in a row event: in `bytes` bytes, or if `isCounted`, after a length of that many
 * bytes.
 */
export interface Storage {
  bytes: number;
  isCounted: boolean;
}

/** The sizes by type code. The codes 7, 11 and 12 are the times of tables that were made before MySQL 5.6. */
const fixedBytes: Record<number, number> = { 1: 1, 2: 2, 3: 4, 7: 4, 8: 8, 9: 3, 10: 3, 11: 3, 12: 8, 13: 1 };
const timeBytes: Record<number, number> = { 17: 4, 18: 5, 19: 3 };
const FLOAT = 4;
const DOUBLE = 5;
const VARCHAR = 15;
const BIT = 16;
const COMPRESSED_VARCHAR = 141;
const DECIMAL = 246;
const ENUM = 247;
const SET = 248;
const CHAR = 254;
/** Compressed blobs, vectors, JSON, blobs and geometry. */
const BLOBS = [140, 242, 245, 252, 255];

/** Nine digits take four bytes. */
const bytesOfDigits = (digits: number): number => 4 * Math.floor(digits / 9) + Math.ceil((digits % 9) / 2);

/** Reads a table map's type codes and the details that follow them. */
export function storagesOf(types: Buffer, details: Buffer): Storage[] {
  let at = 0;
  const fixed = (bytes: number): Storage => ({ bytes, isCounted: false });
  const upTo = (length: number): Storage => ({ bytes: length > 255 ? 2 : 1, isCounted: true });
  return [...types].map((type) => {
    if (type in fixedBytes) return fixed(fixedBytes[type]);
    const first = details[at++];
    if (type in timeBytes) return fixed(timeBytes[type] + Math.ceil(first / 2));
    if (type === FLOAT || type === DOUBLE) return fixed(first);
    if (BLOBS.includes(type)) return { bytes: first, isCounted: true };
    const second = details[at++];
    if (type === VARCHAR || type === COMPRESSED_VARCHAR) return upTo(first + 256 * second);
    if (type === BIT) return fixed(second + Math.sign(first));
    if (type === DECIMAL) return fixed(bytesOfDigits(first - second) + bytesOfDigits(second));
    if (type !== CHAR) throw new ChangesLost(`The binary log has a column of type ${type}, which cannot be read.`);
    // The high bits of a CHAR's length are folded into its real type.
    return first === ENUM || first === SET ? fixed(second) : upTo(second + (((first & 0x30) ^ 0x30) << 4));
  });
}

const padded = (value: number | bigint, width = 2): string => String(value).padStart(width, '0');
const bigEndian = (bytes: Buffer): bigint => BigInt(`0x0${bytes.toString('hex')}`);
const hexOf = (bytes: Buffer, length: number): string => bytes.toString('hex').padEnd(2 * length, '0');

function decimalText(stored: Buffer, precision: number, scale: number): string {
  const isNegative = stored[0] < 128;
  const bytes = Buffer.from(stored.map((byte) => (isNegative ? ~byte : byte)));
  bytes[0] ^= 128;
  let at = 0;
  const group = (digits: number): string =>
    digits ? padded(bigEndian(bytes.subarray(at, (at += bytesOfDigits(digits)))), digits) : '';
  const nines = (digits: number): string => Array.from({ length: digits / 9 }, () => group(9)).join('');
  const whole = BigInt(group((precision - scale) % 9) + nines(precision - scale));
  return `${isNegative ? '-' : ''}${whole}${scale ? '.' : ''}${nines(scale)}${group(scale % 9)}`;
}

function dateText(bytes: Buffer): string {
  const bits = bytes.readUIntLE(0, 3);
  return `${padded(bits >> 9, 4)}-${padded((bits >> 5) & 15)}-${padded(bits & 31)}`;
}

function dateTimeText(bytes: Buffer): string {
  const days = (bytes.readUIntBE(0, 3) >> 1) & 0x3fffff;
  const clock = bytes.readUIntBE(2, 3) & 0x1ffff;
  const date = `${padded(Math.floor((days >> 5) / 13), 4)}-${padded((days >> 5) % 13)}-${padded(days & 31)}`;
  const fraction = bytes.length > 5 ? `.${padded(bigEndian(bytes.subarray(5)), 2 * (bytes.length - 5))}` : '';
  return `${date} ${padded(clock >> 12)}:${padded((clock >> 6) & 63)}:${padded(clock & 63)}${fraction}`;
}

/** Before MySQL 5.6, a DATETIME was the number that its digits make. */
const oldDateTimeText = (bytes: Buffer): string =>
  padded(bytes.readBigUInt64LE(), 14).replace(/(.{4})(..)(..)(..)(..)/, '$1-$2-$3 $4:$5:');

export interface KeyPart {
  text(stored: Buffer): string;
  /** Writes the text as SQL, if that is not simply the text in quotes. */
  literal?(text: string, quoted: string): string;
}

const bare = (text: string): string => text;

/**
 * How to read a key's column, from its type and collation in SHOW COLUMNS. It gives undefined if the column cannot be
 * read.
 */
export function keyPartOf(typeName: string, collation: string): KeyPart | undefined {
  const [, type, size = '0', scale = '0'] = /^(\w+)(?:\((\d+)(?:,(\d+))?\))?/.exec(typeName) ?? [];
  const [charset] = collation.split('_');
  if (/^(tiny|small|medium|big)?int$/.test(type)) {
    const isUnsigned = typeName.includes('unsigned');
    const read = (bytes: Buffer): number | bigint => {
      if (bytes.length === 8) return isUnsigned ? bytes.readBigUInt64LE() : bytes.readBigInt64LE();
      return isUnsigned ? bytes.readUIntLE(0, bytes.length) : bytes.readIntLE(0, bytes.length);
    };
    return { text: (bytes) => String(read(bytes)), literal: bare };
  }
  if (type === 'decimal') return { text: (bytes) => decimalText(bytes, Number(size), Number(scale)), literal: bare };
  if (type === 'date') return { text: dateText };
  if (type === 'datetime')
    return { text: (bytes) => (size === '0' && bytes.length === 8 ? oldDateTimeText(bytes) : dateTimeText(bytes)) };
  // The log drops the zeros at the end of a fixed number of bytes.
  if (type === 'uuid') return { text: (bytes) => hexOf(bytes, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-') };
  if (type === 'binary') return { text: (bytes) => `0x${hexOf(bytes, Number(size))}`, literal: bare };
  if (type === 'varbinary') return { text: (bytes) => (bytes.length ? `0x${hexOf(bytes, 0)}` : "''"), literal: bare };
  if (!/^(var)?char$/.test(type)) return undefined;
  if (charset === 'utf8mb4') return { text: (bytes) => bytes.toString() };
  // In a list of composite keys, the server would not convert the text by itself.
  const literal: KeyPart['literal'] = (_, quoted) => `CONVERT(${quoted} USING ${charset}) COLLATE ${collation}`;
  if (/^(utf8|ascii)/.test(charset)) return { text: (bytes) => bytes.toString(), literal };
  if (!/^(latin1|gbk|gb2312|gb18030)$/.test(charset)) return undefined;
  return { text: (bytes) => iconv.decode(bytes, charset === 'latin1' ? 'cp1252' : charset), literal };
}
