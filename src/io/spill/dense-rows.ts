import { ByteWriter } from '../../values/byte-writer.js';
import type { Row, Value } from '../../values/value.js';
import type { Claim } from './budget.js';
import { RowReader, writeRow } from './row-codec.js';

/**
 * Rows whose keys are whole numbers that lie close together, as most identifiers do. A lookup needs no hash and no
 * comparison. The keys are not stored, so the rows take half the memory, and a lookup mostly waits for memory.
 */
export interface DenseRows {
  /** The smallest key. */
  least: number;
  /** The offset of each key's row, starting with `least`. It is 0 for a key that has no row. */
  places: Int32Array;
  bytes: Uint8Array;
}

/** Up to this many places for each key, an index is no larger than a hash table. */
const MAX_PLACES_PER_KEY = 4;
const INDEX_BYTES_PER_KEY = 16 + 4 * MAX_PLACES_PER_KEY;
const MAX_BYTES = 1 << 30;

/** Gathers rows until it is known whether their keys are dense. */
export class DenseRowsBuilder {
  readonly #rows = new ByteWriter();
  readonly #keys: number[] = [];
  readonly #places: number[] = [];
  #least = Infinity;
  #greatest = -Infinity;

  constructor(private readonly claim: Claim) {
    this.#rows.byte(0);
  }

  /** Gives false if the key is not a number, or the budget has no room. A later row hides an earlier one of the same key. */
  add(key: Value, row: Row): boolean {
    const place = this.#rows.length;
    if (typeof key !== 'number' || place > MAX_BYTES) return false;
    writeRow(row, this.#rows);
    // The bytes count twice, since the buffer is copied when it grows.
    if (!this.claim.take(2 * (this.#rows.length - place) + INDEX_BYTES_PER_KEY)) return false;
    this.#keys.push(key);
    this.#places.push(place);
    this.#least = Math.min(this.#least, key);
    this.#greatest = Math.max(this.#greatest, key);
    return true;
  }

  /** Builds the index in memory that threads share. Gives undefined if the keys are not dense. */
  build(): DenseRows | undefined {
    const keys = this.#keys;
    const least = this.#least;
    const { length } = this.#rows;
    const size = this.#greatest - least + 1;
    if (!keys.length || size > MAX_PLACES_PER_KEY * keys.length) return undefined;
    const places = new Int32Array(new SharedArrayBuffer(4 * size));
    for (let i = 0; i < keys.length; i++) places[keys[i] - least] = this.#places[i];
    const bytes = new Uint8Array(new SharedArrayBuffer(length));
    this.#rows.bytes.copy(bytes, 0, 0, length);
    this.claim.giveBack(length + 16 * keys.length);
    return { least, places, bytes };
  }

  /** Passes its rows to `take` in the order in which they were added, and releases its memory. */
  drain(take: (key: number, row: Row) => void): void {
    this.claim.release();
    const reader = new RowReader(this.#rows.bytes);
    reader.at = 1;
    for (const key of this.#keys) take(key, reader.row());
  }
}

const placeIn = ({ least, places }: DenseRows, key: Value): number =>
  typeof key === 'number' && key >= least && key - least < places.length ? places[key - least] : 0;

export function denseFinder(dense: DenseRows): (key: Value) => Row | undefined {
  const reader = new RowReader(dense.bytes);
  return (key) => {
    reader.at = placeIn(dense, key);
    return reader.at ? reader.row() : undefined;
  };
}

/** Makes a function that loads the rows for upcoming keys into the cache. Its short loops let the waits for memory overlap. */
export function densePrefetcher(
  dense: DenseRows,
  keyAt: number,
): (rows: readonly Row[], start: number, end: number) => number {
  const { bytes } = dense;
  const places: number[] = [];
  return (rows, start, end) => {
    for (let i = start; i < end; i++) places[i - start] = placeIn(dense, rows[i][keyAt]);
    // The bits are returned so that the compiler keeps the reads.
    let bits = 0;
    for (let i = 0; i < end - start; i++) bits |= bytes[places[i]] | bytes[Math.min(places[i] + 24, bytes.length - 1)];
    return bits;
  };
}
