import type { ByteWriter } from '../../values/byte-writer.js';

/**
 * Text that is written for every row. It is copied as doubles, eight bytes at a time, which is safe because no UTF-8 is
 * a NaN.
 */
export class FixedMarkup {
  readonly #words: Float64Array;
  readonly #length: number = 0;

  constructor(text: string) {
    const bytes = Buffer.from(text + ' '.repeat(7));
    this.#length = bytes.length - 7;
    this.#words = Float64Array.from({ length: bytes.length >> 3 }, (_, i) => bytes.readDoubleLE(8 * i));
  }

  write(out: ByteWriter): void {
    const words = this.#words;
    out.reserve(this.#length + 7);
    const { view, length } = out;
    for (let i = 0; i < words.length; i++) view.setFloat64(length + 8 * i, words[i], true);
    out.length = length + this.#length;
  }
}
