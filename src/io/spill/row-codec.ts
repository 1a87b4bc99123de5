import { asBuffer, type ByteWriter } from '../../values/byte-writer.js';
import { Decimal } from '../../values/decimal.js';
import type { LineWriter } from '../../values/line-writer.js';
import { latin1Text, utf16Text } from '../../values/short-text.js';
import { copyOf, SourceText, WrittenLine, type ViewedBytes } from '../../values/source-text.js';
import { codeAt } from '../../values/text.js';
import type { Row, Value } from '../../values/value.js';

/** Rows as bytes, for storing them and for sending them to other threads. The format may change between versions. */
const enum Tag {
  Null,
  False,
  True,
  Int32,
  Double,
  Latin1,
  /** Unlike UTF-8, it keeps half of a surrogate pair. */
  Utf16,
  Decimal,
  BigInt,
  Bytes,
  SourceText,
  WrittenLine,
}

/** A first byte of this value or more is not a tag, but a small whole number. */
const SMALL_ZERO = 16;
/** Shorter texts are copied in a loop, which is faster than a call into Node. */
const SHORT_TEXT = 64;

function writeNumber(value: number, out: ByteWriter): void {
  const bytes = out.reserve(9);
  const at = out.length;
  if ((value | 0) !== value || Object.is(value, -0)) {
    bytes[at] = Tag.Double;
    out.view.setFloat64(at + 1, value, true);
    out.length = at + 9;
  } else if (value >= 0 && value < 256 - SMALL_ZERO) bytes[out.length++] = SMALL_ZERO + value;
  else {
    bytes[at] = Tag.Int32;
    out.view.setInt32(at + 1, value, true);
    out.length = at + 5;
  }
}

function writeText(text: string, out: ByteWriter): void {
  const { length } = text;
  const bytes = out.reserve(10 + 2 * length);
  const tagAt = out.length++;
  writeNumber(length, out);
  const start = out.length;
  let allBits = 0;
  if (length < SHORT_TEXT) for (let i = 0; i < length; i++) allBits |= bytes[start + i] = codeAt(text, i);
  const isWide = length < SHORT_TEXT ? allBits > 0xff : /[^\0-\xff]/.test(text);
  if (length >= SHORT_TEXT) bytes.write(text, start, isWide ? 'utf16le' : 'latin1');
  else if (isWide) for (let i = 0; i < length; i++) out.view.setUint16(start + 2 * i, codeAt(text, i), true);
  bytes[tagAt] = isWide ? Tag.Utf16 : Tag.Latin1;
  out.length = start + (isWide ? 2 * length : length);
}

function writeSourceText(text: SourceText, out: ByteWriter): void {
  out.byte(text instanceof WrittenLine ? Tag.WrittenLine : Tag.SourceText);
  writeNumber(text.end - text.start, out);
  text.writeTo(out);
}

export function writeValue(value: Value | SourceText, out: ByteWriter): void {
  if (typeof value === 'number') writeNumber(value, out);
  else if (typeof value === 'string') writeText(value, out);
  else if (value === null) out.byte(Tag.Null);
  else if (value instanceof SourceText) writeSourceText(value, out);
  else if (typeof value === 'boolean') out.byte(value ? Tag.True : Tag.False);
  else if (typeof value === 'bigint') {
    out.byte(Tag.BigInt);
    writeText(String(value), out);
  } else if (value instanceof Decimal) {
    out.byte(Tag.Decimal);
    writeValue(value.units, out);
    writeNumber(value.scale, out);
  } else {
    out.byte(Tag.Bytes);
    writeNumber(value.length, out);
    out.append(value);
  }
}

export function writeRow(row: Row, out: ByteWriter): void {
  writeNumber(row.length, out);
  for (let i = 0; i < row.length; i++) writeValue(row[i], out);
}

/** Stores a row as its `WrittenLine`. A row that cannot be written is stored as it is, to fail at its writer. */
export function lineStorer(writeLine: LineWriter): typeof writeRow {
  const head = Uint8Array.of(SMALL_ZERO + 1, Tag.WrittenLine, Tag.Int32, 0, 0, 0, 0);
  return (row, out) => {
    const start = out.length;
    out.append(head);
    try {
      writeLine(row, out);
      out.view.setInt32(start + head.length - 4, out.length - start - head.length, true);
    } catch {
      out.length = start;
      writeRow(row, out);
    }
  };
}

/** Reads back what `writeRow` and `writeValue` wrote. */
export class RowReader {
  at = 0;
  readonly #bytes: Buffer;
  readonly #view: DataView;
  readonly #slicesText: boolean;
  #text: string | undefined;
  #source: ViewedBytes | undefined;

  /** With `slicesText`, all texts are slices of one string. That is faster, but a row that is kept then keeps that string alive. */
  constructor(bytes: Uint8Array, { slicesText = false } = {}) {
    this.#bytes = asBuffer(bytes);
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.#slicesText = slicesText;
  }

  row(): Row {
    const row: Row = new Array<Value>(this.#count());
    for (let i = 0; i < row.length; i++) row[i] = this.value();
    return row;
  }

  rows(): Row[] {
    const rows: Row[] = [];
    while (this.at < this.#bytes.length) rows.push(this.row());
    return rows;
  }

  value(): Value {
    const bytes = this.#bytes;
    const first = bytes[this.at++];
    if (first >= SMALL_ZERO) return first - SMALL_ZERO;
    const tag: Tag = first;
    switch (tag) {
      case Tag.Int32:
        return this.#view.getInt32(this.#skip(4), true);
      case Tag.Double:
        return this.#view.getFloat64(this.#skip(8), true);
      case Tag.Latin1: {
        const start = this.#skip(this.#count());
        if (!this.#slicesText) return latin1Text(bytes, start, this.at);
        return (this.#text ??= bytes.toString('latin1')).slice(start, this.at);
      }
      case Tag.Utf16:
        return utf16Text(bytes, this.#skip(2 * this.#count()), this.at);
      case Tag.Decimal:
        return new Decimal(this.value() as number | bigint, this.value() as number);
      case Tag.BigInt:
        return BigInt(this.value() as string);
      case Tag.Bytes:
        return Buffer.from(bytes.subarray(this.#skip(this.#count()), this.at));
      case Tag.SourceText:
        return this.#copiedText(SourceText);
      case Tag.WrittenLine:
        return this.#copiedText(WrittenLine);
      default:
        return tag === Tag.Null ? null : tag === Tag.True;
    }
  }

  /** No step looks at such a text, so it may pass for a value. */
  #copiedText(Kind: typeof SourceText): Value {
    const start = this.#skip(this.#count());
    const text = this.#slicesText
      ? new Kind((this.#source ??= copyOf(this.#bytes)), start, this.at)
      : new Kind(copyOf(this.#bytes.subarray(start, this.at)), 0, this.at - start);
    return text as unknown as Value;
  }

  #count(): number {
    const first = this.#bytes[this.at++];
    return first >= SMALL_ZERO ? first - SMALL_ZERO : this.#view.getInt32(this.#skip(4), true);
  }

  /** Moves past some bytes and gives their start. */
  #skip(length: number): number {
    return (this.at += length) - length;
  }
}
