import { codeAt } from './text.js';

/** The four ASCII digits of each number below 10,000, in the order that they have in memory. */
const FOUR_DIGITS = new Int32Array(10_000);
const TWO_DIGITS = Int32Array.from({ length: 100 }, (_, n) => 0x3030 | (n / 10) | ((n % 10) << 8));
TWO_DIGITS.forEach((high, i) => {
  for (let low = 0; low < 100; low++) FOUR_DIGITS[100 * i + low] = high | (TWO_DIGITS[low] << 16);
});

const SHORT_TEXT = 48;

export const fourDigits = (value: number): number => FOUR_DIGITS[value];
export const twoDigits = (value: number): number => FOUR_DIGITS[value] >> 16;

/** A text that is written many times, prepared so that it can be copied four bytes at a time. */
export class Literal {
  readonly length: number;
  readonly words: number[];

  constructor(text: string) {
    const bytes = Buffer.from(`${text}   `);
    this.length = bytes.length - 3;
    this.words = Array.from({ length: bytes.length >> 2 }, (_, i) => bytes.readInt32LE(4 * i));
  }
}

/** A growing buffer that values are formatted straight into. */
export class ByteWriter {
  bytes: Buffer;
  /** A view of `bytes`, for writing several bytes at once. */
  view: DataView;
  length = 0;
  #capacity = 0;

  constructor(capacity = 1 << 12) {
    this.bytes = Buffer.allocUnsafeSlow(capacity);
    this.view = new DataView(this.bytes.buffer);
    this.#capacity = capacity;
  }

  /** Makes room for `count` more bytes, and one for `close`, and returns the buffer to write them to. */
  reserve(count: number): Buffer {
    return this.length + count >= this.#capacity ? this.#grow(count) : this.bytes;
  }

  #grow(count: number): Buffer {
    const grown = Buffer.allocUnsafeSlow(Math.max(this.bytes.length * 2, this.length + count + 1));
    this.bytes.copy(grown, 0, 0, this.length);
    this.view = new DataView(grown.buffer);
    this.#capacity = grown.length;
    return (this.bytes = grown);
  }

  byte(value: number): void {
    this.reserve(1)[this.length++] = value;
  }

  /** Writes one byte straight after some other write, which left room for it. V8 always inlines a method this short. */
  close(value: number): void {
    this.bytes[this.length++] = value;
  }

  append(source: Uint8Array): void {
    const bytes = this.reserve(source.length);
    if (source.length > 16) bytes.set(source, this.length);
    else for (let i = 0; i < source.length; i++) bytes[this.length + i] = source[i];
    this.length += source.length;
  }

  literal({ length, words }: Literal): void {
    this.reserve(length + 3);
    const { view, length: at } = this;
    for (let i = 0; i < words.length; i++) view.setInt32(at + 4 * i, words[i], true);
    this.length = at + length;
  }

  /** Writes UTF-8. Short texts are encoded here, since a call into Node costs more than encoding them. */
  text(value: string): void {
    const { length } = value;
    if (length === 0 || length > SHORT_TEXT) return this.#anyText(value);
    this.reserve(length);
    const { view, length: at } = this;
    // The last character is written whether or not it is in a pair, which spares the processor a guess.
    let bits = codeAt(value, length - 1);
    view.setUint8(at + length - 1, bits);
    for (let i = 1; i < length; i += 2) {
      const first = codeAt(value, i - 1);
      const second = codeAt(value, i);
      view.setUint16(at + i - 1, first | (second << 8), true);
      bits |= first | second;
    }
    if (bits < 0x80) this.length = at + length;
    else this.#anyText(value);
  }

  #anyText(value: string): void {
    const { length } = value;
    const bytes = this.reserve(length * 3);
    let at = this.length;
    let i = 0;
    for (const end = length > SHORT_TEXT ? 0 : length; i < end; i++) {
      const code = codeAt(value, i);
      if (code < 0x80) {
        bytes[at++] = code;
        continue;
      }
      if (code >= 0xd800 && code < 0xe000) break;
      if (code < 0x800) {
        bytes[at++] = 0xc0 | (code >> 6);
      } else {
        bytes[at++] = 0xe0 | (code >> 12);
        bytes[at++] = 0x80 | ((code >> 6) & 0x3f);
      }
      bytes[at++] = 0x80 | (code & 0x3f);
    }
    this.length = i < length ? at + bytes.write(value.slice(i), at) : at;
  }

  /** Writes a safe integer that is not negative, with leading zeros up to `width`. */
  digits(value: number, width: number): void {
    if (value >= 1e8 || width > 8) return this.#manyDigits(value, width);
    const high = ((value | 0) / 10_000) | 0;
    const low = (value | 0) - high * 10_000;
    const isShort = high === 0 && width <= 4;
    const first = isShort ? low : high;
    const count = Math.max(first < 100 ? (first < 10 ? 1 : 2) : first < 1000 ? 3 : 4, isShort ? width : width - 4);
    this.reserve(8);
    const { view, length } = this;
    view.setInt32(length, FOUR_DIGITS[first] >> (32 - 8 * count), true);
    if (!isShort) view.setInt32(length + count, FOUR_DIGITS[low], true);
    this.length = length + (isShort ? count : count + 4);
  }

  #manyDigits(value: number, width: number): void {
    for (; width > 24; width--) this.byte(48);
    const high = Math.floor(value / 1e8);
    this.digits(high, width - 8);
    this.digits(value - high * 1e8, 8);
  }

  /** A copy of what was written, in memory of its own so that it can move to another thread. Empties the writer. */
  take(): Buffer {
    const taken = Buffer.allocUnsafeSlow(this.length);
    this.bytes.copy(taken, 0, 0, this.length);
    this.length = 0;
    return taken;
  }

  /** What was written, as text. Empties the writer. */
  takeText(): string {
    const text = this.bytes.toString('utf8', 0, this.length);
    this.length = 0;
    return text;
  }
}

/** A Buffer over the same memory. Bytes that crossed threads arrive as a plain Uint8Array. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
