import { ByteWriter } from '../../../values/byte-writer.js';
import { compact } from '../../../values/long.js';
import type { Long } from '../../../values/value.js';

/** Writes as Java's DataOutputStream does. */
export class DataWriter extends ByteWriter {
  flag(value: boolean): void {
    this.byte(Number(value));
  }

  int(value: number): void {
    this.length = this.reserve(4).writeInt32BE(value, this.length);
  }

  long(value: Long): void {
    this.length = this.reserve(8).writeBigInt64BE(BigInt(value), this.length);
  }

  double(value: number): void {
    this.length = this.reserve(8).writeDoubleBE(value, this.length);
  }

  sized(bytes: Uint8Array): void {
    this.int(bytes.length);
    this.append(bytes);
  }

  /** Kettle's strings: UTF-8 after its length, which is -1 for a null. */
  string(value: string | null): void {
    this.int(value === null ? -1 : Buffer.byteLength(value));
    this.text(value ?? '');
  }
}

/** Thrown where the bytes end before a value does. */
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
    return compact(this.bytes.readBigInt64BE(this.#skip(8)));
  }

  double(): number {
    return this.bytes.readDoubleBE(this.#skip(8));
  }

  /** Empty for a null. */
  sized(): Buffer {
    const start = this.#skip(Math.max(0, this.int()));
    return this.bytes.subarray(start, this.at);
  }

  string(): string {
    return this.sized().toString();
  }

  #skip(count: number): number {
    if (this.at + count > this.bytes.length) throw new OutOfBytes();
    this.at += count;
    return this.at - count;
  }
}
