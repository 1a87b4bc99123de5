import type { ByteWriter } from '../../values/byte-writer.js';
import type { Decimal } from '../../values/decimal.js';
import type { Field } from '../../values/field.js';
import { addressNumber } from '../../values/internet-address.js';
import { platform } from '../../values/platform.js';
import { codeAt, foldCase, trim } from '../../values/text.js';
import { epochMillis, extraNanos } from '../../values/timestamp.js';
import type { Long, Timestamp, Value } from '../../values/value.js';

type Writer<T> = (value: T, out: ByteWriter) => void;

/** The byte for null. It sorts before the first byte of any value. */
const NULL = 0;
const END_OF_TEXT = 1;

function invert(out: ByteWriter, start: number): void {
  for (let at = start; at < out.length; at++) out.bytes[at] ^= 0xff;
}

/** Writes one byte for the sign and size, and then the magnitude with its highest byte first. */
function writeInteger(value: Long, out: ByteWriter): void {
  const magnitude = value < 0 ? -value : value;
  const start = out.length;
  if (typeof magnitude === 'bigint') {
    const digits = magnitude.toString(16);
    const bytes = Buffer.from(digits.length % 2 ? `0${digits}` : digits, 'hex');
    out.byte(0x80 + bytes.length);
    out.append(bytes);
  } else {
    const high = (magnitude / 2 ** 32) | 0;
    const low = magnitude | 0;
    const size = ((high ? 64 - Math.clz32(high) : 32 - Math.clz32(low)) + 7) >> 3;
    const bytes = out.reserve(9);
    bytes[start] = 0x80 + size;
    for (let i = 0; i < size; i++) bytes[start + size - i] = (i < 4 ? low : high) >> (8 * (i & 3));
    out.length = start + 1 + size;
  }
  if (value < 0) invert(out, start);
}

const double = new DataView(new ArrayBuffer(8));

function writeDouble(value: number, out: ByteWriter): void {
  double.setFloat64(0, value);
  // NaN has many bit patterns, some of them negative.
  if (Number.isNaN(value)) double.setBigUint64(0, 0x7ff8n << 48n);
  const isNegative = double.getInt8(0) < 0;
  const bytes = out.reserve(9);
  bytes[out.length++] = isNegative ? 1 : 2;
  for (let i = 0; i < 8; i++) bytes[out.length++] = isNegative ? ~double.getUint8(i) : double.getUint8(i);
}

/** Writes text so that it sorts by UTF-16 unit, or by code point, where surrogates come after all other units. */
function writeText(text: string, out: ByteWriter, byCodePoint = false): void {
  const bytes = out.reserve(3 * text.length + 1);
  let at = out.length;
  for (let i = 0; i < text.length; i++) {
    let code = codeAt(text, i);
    if (code < 0xfd) bytes[at++] = code + 2;
    else {
      if (byCodePoint && code >= 0xd800) code += code < 0xe000 ? 0x2000 : -0x800;
      bytes[at++] = 0xff;
      bytes[at++] = code >> 8;
      bytes[at++] = code;
    }
  }
  bytes[at] = END_OF_TEXT;
  out.length = at + 1;
}

function writeDecimal(value: Decimal, out: ByteWriter): void {
  out.byte(2 + value.sign);
  if (!value.sign) return;
  const start = out.length;
  const digits = String(value.abs().units);
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  writeInteger(digits.length - value.scale, out);
  writeText(digits.slice(0, end), out);
  if (value.sign < 0) invert(out, start);
}

function writeDecimalAndScale(value: Decimal, out: ByteWriter): void {
  writeDecimal(value, out);
  writeInteger(value.scale, out);
}

function typeWriter(field: Field): Writer<never> {
  switch (field.type) {
    case 'Integer':
    case 'Date':
      return writeInteger;
    case 'Number':
      return writeDouble;
    case 'BigNumber':
      return field.scaleCounts ? writeDecimalAndScale : writeDecimal;
    case 'Boolean':
      return (value: boolean, out) => out.byte(value ? 2 : 1);
    case 'Timestamp':
      return (value: Timestamp, out) => {
        writeInteger(epochMillis(value), out);
        writeInteger(extraNanos(value), out);
      };
    case 'Binary':
      return (value: Uint8Array, out) => {
        writeInteger(value.length, out);
        for (const byte of value) out.byte(byte ^ 0x80);
      };
    case 'Internet Address':
      return (value: string, out) => writeText(addressNumber(value).toString(16).padStart(32, '0'), out);
    default:
      if (field.caseInsensitive) return (value: string, out) => writeText(foldCase(trim(value, field.trim)), out, true);
      return field.trim === 'none' ? writeText : (value: string, out) => writeText(trim(value, field.trim), out);
  }
}

/**
 * Writes a field's values as bytes that compare as `comparator(field)` does, unless it uses a collator. No value's
 * bytes are a prefix of another's, so the bytes of several fields can be joined into one key.
 */
export function keyWriter(field: Field): Writer<Value> {
  const write = typeWriter(field) as Writer<Value>;
  const emptyIsNull = field.type === 'String' && platform.emptyIsNull && !field.emptyCounts;
  return (value, out) => {
    const start = out.length;
    if (value === null || (emptyIsNull && value === '')) out.byte(NULL);
    else write(value, out);
    if (field.descending) invert(out, start);
  };
}
