import { ByteWriter } from '../../values/byte-writer.js';
import type { Long } from '../../values/value.js';

/** Writes as Java's DataOutputStream does. */
export class DataWriter extends ByteWriter {
  flag(value: boolean): void {
    this.byte(Number(value));
  }

  int(value: number): void {
    this.reserve(4);
    this.view.setInt32(this.length, value);
    this.length += 4;
  }

  long(value: Long): void {
    this.int(typeof value === 'number' ? Math.floor(value / 2 ** 32) : Number(value >> 32n));
    this.int(typeof value === 'number' ? value | 0 : Number(BigInt.asIntN(32, value)));
  }

  double(value: number): void {
    this.length = this.reserve(8).writeDoubleBE(value, this.length);
  }

  /** Writes bytes after their length. */
  sized(bytes: Uint8Array): void {
    this.int(bytes.length);
    this.append(bytes);
  }

  /** Writes a string as Kettle does: its length in bytes, or -1 for a null, and then its UTF-8. */
  string(value: string | null): void {
    this.int(-1);
    if (value === null) return;
    const start = this.length;
    this.text(value);
    this.view.setInt32(start - 4, this.length - start);
  }
}

/** Thrown when the bytes end in the middle of a value. */
export class OutOfBytes extends Error {}

/** Reads what `DataWriter` writes. */
export class DataReader {
  at = 0;

  constructor(readonly bytes: Buffer) {}

  flag(): boolean {
    return this.bytes[this.#skip(1)] !== 0;
  }

  int(): number {
    return this.bytes.readInt32BE(this.#skip(4));
  }

  long(): Long {
    const value = this.int() * 2 ** 32 + (this.int() >>> 0);
    return Number.isSafeInteger(value) ? value : this.bytes.readBigInt64BE(this.at - 8);
  }

  double(): number {
    return this.bytes.readDoubleBE(this.#skip(8));
  }

  /** Reads bytes that follow their length. A null gives no bytes. */
  sized(): Buffer {
    const start = this.#skip(Math.max(0, this.int()));
    return this.bytes.subarray(start, this.at);
  }

  string(): string {
    const start = this.#skip(Math.max(0, this.int()));
    return this.bytes.toString('utf8', start, this.at);
  }

  #skip(count: number): number {
    if (this.at + count > this.bytes.length) throw new OutOfBytes();
    this.at += count;
    return this.at - count;
  }
}
