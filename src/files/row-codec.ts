import { asBuffer, type ByteWriter } from '../values/byte-writer.js';
import { Decimal } from '../values/decimal.js';
import type { Row, Value } from '../values/value.js';

/** Rows as bytes, for spill files and for crossing threads. The format lasts for one process only. */
const enum Tag {
  Null,
  False,
  True,
  Int32,
  Double,
  BigInt,
  Text,
  Decimal,
  Bytes,
}

const double = new Float64Array(1);
const doubleBytes = new Uint8Array(double.buffer);

function putInt32(bytes: Uint8Array, at: number, value: number): void {
  bytes[at] = value;
  bytes[at + 1] = value >> 8;
  bytes[at + 2] = value >> 16;
  bytes[at + 3] = value >> 24;
}

function writeTagged(tag: Tag, value: number, out: ByteWriter): void {
  const bytes = out.reserve(5);
  bytes[out.length] = tag;
  putInt32(bytes, out.length + 1, value);
  out.length += 5;
}

function writeText(tag: Tag, text: string, out: ByteWriter): void {
  writeTagged(tag, 0, out);
  const start = out.length;
  out.text(text);
  putInt32(out.bytes, start - 4, out.length - start);
}

export function writeValue(value: Value, out: ByteWriter): void {
  if (typeof value === 'string') writeText(Tag.Text, value, out);
  else if (typeof value === 'number') {
    if (Object.is(value | 0, value)) return writeTagged(Tag.Int32, value, out);
    double[0] = value;
    out.byte(Tag.Double);
    out.append(doubleBytes);
  } else if (value === null) out.byte(Tag.Null);
  else if (typeof value === 'boolean') out.byte(value ? Tag.True : Tag.False);
  else if (typeof value === 'bigint') writeText(Tag.BigInt, String(value), out);
  else if (value instanceof Decimal) {
    writeTagged(Tag.Decimal, value.scale, out);
    writeValue(value.units, out);
  } else {
    writeTagged(Tag.Bytes, value.length, out);
    out.append(value);
  }
}

export function writeRow(row: Row, out: ByteWriter): void {
  writeTagged(Tag.Int32, row.length, out);
  for (let i = 0; i < row.length; i++) writeValue(row[i], out);
}

/** Reads back what `writeRow` and `writeValue` wrote. */
export class RowReader {
  at = 0;
  readonly #bytes: Buffer;

  constructor(bytes: Uint8Array) {
    this.#bytes = asBuffer(bytes);
  }

  row(): Row {
    const row: Row = new Array<Value>(this.value() as number);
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
    const tag: Tag = bytes[this.at++];
    if (tag <= Tag.True) return tag === Tag.Null ? null : tag === Tag.True;
    if (tag === Tag.Double) {
      for (let i = 0; i < 8; i++) doubleBytes[i] = bytes[this.at++];
      return double[0];
    }
    const { at } = this;
    const number = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
    const start = (this.at += 4);
    if (tag === Tag.Int32) return number;
    if (tag === Tag.Decimal) return new Decimal(this.value() as number | bigint, number);
    this.at += number;
    if (tag === Tag.Bytes) return Buffer.from(bytes.subarray(start, this.at));
    const text = bytes.toString('utf8', start, this.at);
    return tag === Tag.Text ? text : BigInt(text);
  }
}
