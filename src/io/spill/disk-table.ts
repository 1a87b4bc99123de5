import { compareKeys, copyRecord, hashKey, readerOf, seekRow, wordsOf } from './records.js';
import type { RowReader } from './row-codec.js';
import type { SpillFile } from './spill-file.js';

const BUCKET_BITS = 21;
/** A link is an entry's position and size, in words. Each entry is a link to the one before it, then a record. */
const LINK = 2;
/** A bucket is a link to its latest entry, and then a word with one bit set for each entry's hash. Thanks to that word, most misses need no read. */
const BUCKET = LINK + 1;
const MAX_POSITION = 2 ** 32 - 1;

const bucketOf = (hash: number): number => BUCKET * (hash >>> (32 - BUCKET_BITS));

/** Finds records by key in a file, with a fixed amount of memory. The latest record of a key hides the others. */
export class DiskTable {
  readonly #buckets = new Uint32Array(BUCKET << BUCKET_BITS);

  constructor(private readonly file: SpillFile) {}

  add(record: Int32Array): void {
    const hash = hashKey(record, 0);
    const bucket = bucketOf(hash);
    const bytes = Buffer.allocUnsafe(4 * (LINK + record[0]));
    const entry = wordsOf(bytes);
    entry[0] = this.#buckets[bucket];
    entry[1] = this.#buckets[bucket + 1];
    copyRecord(record, 0, entry, LINK);
    const position = this.file.append(bytes).position / 4;
    if (position > MAX_POSITION) throw new Error('The keys to look up take more than 16 GB of disk.');
    this.#buckets[bucket] = position;
    this.#buckets[bucket + 1] = entry.length;
    this.#buckets[bucket + LINK] |= 1 << (hash & 31);
  }

  /** Gives a reader at the row of the stored record that has the same key as `record`. */
  find(record: Int32Array): RowReader | undefined {
    const hash = hashKey(record, 0);
    const bucket = bucketOf(hash);
    if (!(this.#buckets[bucket + LINK] & (1 << (hash & 31)))) return undefined;
    for (let position = this.#buckets[bucket], size = this.#buckets[bucket + 1]; size;) {
      const entry = wordsOf(this.file.read({ position: 4 * position, length: 4 * size }));
      if (!compareKeys(record, 0, entry, LINK)) return seekRow(readerOf(entry), entry, LINK);
      position = entry[0] >>> 0;
      size = entry[1];
    }
    return undefined;
  }
}
