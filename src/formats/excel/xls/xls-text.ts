import { isAscii } from 'node:buffer';
import { charsetNamed } from '../../../values/charset.js';
import { latin1Text, utf16Text } from '../../../values/short-text.js';

/** Decodes text that is stored in 8-bit units. */
export type ByteDecoder = (bytes: Buffer, start: number, end: number) => string;

/** The code pages whose charset is not named `cp` and the number. */
const CHARSET_NAMES: Partial<Record<number, string>> = {
  367: 'US-ASCII',
  874: 'MS874',
  932: 'MS932',
  936: 'MS936',
  949: 'MS949',
  950: 'MS950',
  10000: 'MacRoman',
  10006: 'MacGreek',
  10007: 'MacCyrillic',
  10008: 'GB2312',
  10029: 'MacCentralEurope',
  10079: 'MacIceland',
  10081: 'MacTurkish',
  28591: 'ISO-8859-1',
  32768: 'MacRoman',
  32769: 'windows-1252',
  65001: 'UTF-8',
};

/** Under these code pages, 8-bit text holds the low bytes of UTF-16 units. */
const UTF16_CODE_PAGES = [1200, 21010];

export function codePageDecoder(codePage: number): ByteDecoder {
  if (UTF16_CODE_PAGES.includes(codePage)) return latin1Text;
  const name = CHARSET_NAMES[codePage] ?? `cp${codePage}`;
  return (bytes, start, end) => {
    const text = bytes.subarray(start, end);
    return isAscii(text) ? latin1Text(bytes, start, end) : charsetNamed(name).decode(text);
  };
}

const IS_WIDE = 1;
const HAS_PHONETICS = 4;
const HAS_RUNS = 8;

/** Reads the texts in a record and in the CONTINUE records that follow it. */
export class TextCursor {
  readonly #bytes: Buffer;
  /** Where the data of each record ends in `#bytes`. */
  readonly #ends: number[] = [];
  #recordIndex = 0;
  #at = 0;

  constructor(records: Buffer[]) {
    this.#bytes = records.length === 1 ? records[0] : Buffer.concat(records);
    let end = 0;
    for (const data of records) {
      end += data.length;
      this.#ends.push(end);
    }
  }

  get isAtEnd(): boolean {
    return this.#at >= this.#bytes.length;
  }

  skip(byteCount: number): void {
    this.#at += byteCount;
  }

  unsigned(byteCount: number): number {
    const value = this.#bytes.readUIntLE(this.#at, byteCount);
    this.#at += byteCount;
    return value;
  }

  /** Reads a text of Excel 95, which has no flags. */
  byteText(length: number, decode: ByteDecoder): string {
    const start = this.#at;
    this.#at = Math.min(start + length, this.#bytes.length);
    return decode(this.#bytes, start, this.#at);
  }

  /** Reads a text of Excel 97, whose first byte says whether its characters have 8 or 16 bits. */
  flaggedText(length: number, decode: ByteDecoder): string {
    return length ? this.#characters(length, this.unsigned(1), decode) : '';
  }

  /** Reads an entry of the table of shared strings, and skips its formatting runs and phonetic guide. */
  sharedString(): string {
    const length = this.unsigned(2);
    const flags = this.unsigned(1);
    const runCount = flags & HAS_RUNS ? this.unsigned(2) : 0;
    const phoneticBytes = flags & HAS_PHONETICS ? this.unsigned(4) : 0;
    const text = this.#characters(length, flags, latin1Text);
    this.skip(4 * runCount + phoneticBytes);
    return text;
  }

  /** Where a text continues in the next record, that record starts with new flags. */
  #characters(length: number, firstFlags: number, decode: ByteDecoder): string {
    while (this.#ends[this.#recordIndex] < this.#at) this.#recordIndex++;
    let text = '';
    let flags = firstFlags;
    let remaining = length;
    for (;;) {
      const width = flags & IS_WIDE ? 2 : 1;
      const recordEnd = this.#ends[this.#recordIndex];
      const count = Math.min(remaining, Math.floor((recordEnd - this.#at) / width));
      const start = this.#at;
      this.#at += count * width;
      text += (width === 2 ? utf16Text : decode)(this.#bytes, start, this.#at);
      remaining -= count;
      if (!remaining) return text;

      this.#at = recordEnd;
      // Some writers give a length that is too high.
      if (this.isAtEnd) return text;
      this.#recordIndex++;
      flags = this.unsigned(1);
    }
  }
}
