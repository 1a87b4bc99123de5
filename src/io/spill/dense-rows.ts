import { ByteWriter } from '../../values/byte-writer.js';
import type { Row, Value } from '../../values/value.js';
import { RowReader, writeRow } from './row-codec.js';
import type { Claim } from './budget.js';

/**
 * Rows by whole numbers that lie close together, as most identifiers do. Finding one takes neither a hash nor a
 * comparison, and with no keys among them the rows take half the memory, which is what a look-up mostly waits for.
 */
export interface DenseRows {
  least: number;
  /** Where each number's row starts, from `least` up; 0 where it has none. */
  places: Int32Array;
  bytes: Uint8Array;
}

/** Up to this many places for each key, an index is no larger than a hash table. */
const MOST_PLACES_PER_KEY = 4;
const INDEX_BYTES_PER_KEY = 16 + 4 * MOST_PLACES_PER_KEY;
const MOST_BYTES = 1 << 30;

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

  /** False if the key or the budget does not allow it. A later row hides an earlier one of the same key. */
  add(key: Value, row: Row): boolean {
    const place = this.#rows.length;
    if (typeof key !== 'number' || place > MOST_BYTES) return false;
    writeRow(row, this.#rows);
    // The bytes are copied as they grow.
    if (!this.claim.take(2 * (this.#rows.length - place) + INDEX_BYTES_PER_KEY)) return false;
    this.#keys.push(key);
    this.#places.push(place);
    this.#least = Math.min(this.#least, key);
    this.#greatest = Math.max(this.#greatest, key);
    return true;
  }

  /** In memory that threads share. Undefined if the keys are not dense. */
  build(): DenseRows | undefined {
    const [keys, least, { length }] = [this.#keys, this.#least, this.#rows];
    const size = this.#greatest - least + 1;
    if (!keys.length || size > MOST_PLACES_PER_KEY * keys.length) return undefined;
    const places = new Int32Array(new SharedArrayBuffer(4 * size));
    for (let i = 0; i < keys.length; i++) places[keys[i] - least] = this.#places[i];
    const bytes = new Uint8Array(new SharedArrayBuffer(length));
    this.#rows.bytes.copy(bytes, 0, 0, length);
    this.claim.giveBack(length + 16 * keys.length);
    return { least, places, bytes };
  }

  /** Gives up its rows, in order. */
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

/** Touches the row of each of some rows' keys, in loops so short that their waits for memory overlap. */
export function densePrefetcher(
  dense: DenseRows,
  keyAt: number,
): (rows: readonly Row[], start: number, end: number) => number {
  const { bytes } = dense;
  const places: number[] = [];
  return (rows, start, end) => {
    for (let i = start; i < end; i++) places[i - start] = placeIn(dense, rows[i][keyAt]);
    // Given back, or the compiler would drop the reads.
    let bits = 0;
    for (let i = 0; i < end - start; i++) bits |= bytes[places[i]] | bytes[Math.min(places[i] + 24, bytes.length - 1)];
    return bits;
  };
}
