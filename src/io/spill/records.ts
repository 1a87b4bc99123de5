import { ByteWriter } from '../../values/byte-writer.js';
import type { Column } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { keyWriter } from './key-bytes.js';
import { RowReader, writeRow } from './row-codec.js';

/**
 * A record is a key and a row in 32-bit words, which are compared, hashed and copied four bytes at a time. Its words are
 * its size, its key's size, the key, and the row.
 */
export const KEY_START = 2;

export type KeyWriter = (row: Row, out: ByteWriter) => void;

/** Makes a function that writes these columns of a row as a key, which sorts as their fields do. None may be lazy. */
export function keyOf(columns: readonly Column[]): KeyWriter {
  const indexes = columns.map(({ index }) => index);
  const writers = columns.map(({ field }) => keyWriter(field));
  return (row, out) => {
    for (let i = 0; i < writers.length; i++) writers[i](row[indexes[i]], out);
  };
}

export const wordsOf = (bytes: Uint8Array): Int32Array =>
  new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);

export const readerOf = (words: Int32Array): RowReader =>
  new RowReader(new Uint8Array(words.buffer, words.byteOffset, words.byteLength));

export class RecordWriter extends ByteWriter {
  #viewed = this.bytes;
  #words = wordsOf(this.bytes);

  get words(): Int32Array {
    if (this.#viewed !== this.bytes) {
      this.#viewed = this.bytes;
      this.#words = wordsOf(this.bytes);
    }
    return this.#words;
  }

  /** Adds a record with the key of `keyed`, and with `row` if one is given. */
  record(writeKey: KeyWriter, keyed: Row, row?: Row, store = writeRow): void {
    const start = this.length >> 2;
    this.reserve(4 * KEY_START);
    this.length += 4 * KEY_START;
    writeKey(keyed, this);
    const keyEnd = this.#endWord();
    if (row) store(row, this);
    const end = this.#endWord();
    const { words, view } = this;
    words[start] = end - start;
    words[start + 1] = keyEnd - start - KEY_START;
    // With the top bit flipped, signed words compare as their bytes do.
    for (let i = start + KEY_START; i < keyEnd; i++) words[i] = view.getInt32(4 * i) ^ (1 << 31);
  }

  /** Empties the writer and writes one record. Gives the words, which start with that record. */
  only(writeKey: KeyWriter, keyed: Row, row?: Row): Int32Array {
    this.length = 0;
    this.record(writeKey, keyed, row);
    return this.words;
  }

  /** Adds the records at some places, from one of those on, until it has a number of bytes. Gives the index of the next place. */
  gather(source: Int32Array, places: Int32Array, from: number, bytes: number): number {
    // This loop is short, so the waits for the records' memory overlap.
    let end = from;
    let size = 0;
    while (end < places.length && 4 * size < bytes) size += source[places[end++]];

    this.reserve(4 * size);
    const { words } = this;
    for (let i = from, to = this.length >> 2; i < end; to += source[places[i++]])
      copyRecord(source, places[i], words, to);
    this.length += 4 * size;
    return end;
  }

  #endWord(): number {
    const bytes = this.reserve(3);
    while (this.length & 3) bytes[this.length++] = 0;
    return this.length >> 2;
  }
}

export function copyRecord(source: Int32Array, from: number, target: Int32Array, to: number): void {
  const size = source[from];
  let i = 0;
  // V8 checks both arrays anew on each turn of a loop, so a turn copies four words.
  for (; i + 3 < size; i += 4) {
    target[to + i] = source[from + i];
    target[to + i + 1] = source[from + i + 1];
    target[to + i + 2] = source[from + i + 2];
    target[to + i + 3] = source[from + i + 3];
  }
  for (; i < size; i++) target[to + i] = source[from + i];
}

/** No key is a prefix of another, so two keys that agree for the length of the first are equal. */
export function compareKeys(a: Int32Array, aAt: number, b: Int32Array, bAt: number): number {
  for (let i = KEY_START, end = KEY_START + a[aAt + 1]; i < end; i++)
    if (a[aAt + i] !== b[bAt + i]) return a[aAt + i] < b[bAt + i] ? -1 : 1;
  return 0;
}

export function hashKey(words: Int32Array, at: number): number {
  let hash = 0;
  for (let i = at + KEY_START, end = i + words[at + 1]; i < end; i++) {
    hash = Math.imul(hash ^ words[i], 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  hash = Math.imul(hash, 0x85ebca6b);
  return hash ^ (hash >>> 16);
}

/** Moves a reader of the same memory to a record's row. */
export function seekRow(reader: RowReader, words: Int32Array, at: number): RowReader {
  reader.at = 4 * (at + KEY_START + words[at + 1]);
  return reader;
}
