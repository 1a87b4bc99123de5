import { ByteWriter } from '../../values/byte-writer.js';
import type { Row } from '../../values/value.js';
import { tuning } from '../tuning.js';
import { keepBlock, readBlock, type Block } from './blocks.js';
import type { Claim, Storage } from './budget.js';
import { RowReader, writeRow } from './row-codec.js';

const encoded = new ByteWriter();

/** A list of rows that spills to disk. It can be read any number of times. */
export class RowList implements Iterable<Row> {
  size = 0;
  readonly #claim: Claim;
  readonly #blockRows = tuning.batchRows;
  readonly #blocks: Block[] = [];
  /** The latest rows are not encoded, so a short list costs no more than an array. */
  #latest: Row[] = [];

  constructor(storage: Storage) {
    this.#claim = storage.claim();
  }

  /** Its rows as an array, if they are so few that none has been encoded. */
  get few(): readonly Row[] | undefined {
    return this.#blocks.length ? undefined : this.#latest;
  }

  add(row: Row): void {
    this.size++;
    if (this.#latest.push(row) <= this.#blockRows) return;
    encoded.length = 0;
    for (const each of this.#latest) writeRow(each, encoded);
    this.#blocks.push(keepBlock(encoded, this.#claim));
    this.#latest = [];
  }

  clear(): void {
    if (!this.size) return;
    this.size = 0;
    // The array is emptied in place, since a merge clears a list for every key.
    while (this.#latest.length) this.#latest.pop();
    if (!this.#blocks.length) return;
    this.#blocks.length = 0;
    this.#claim.release();
  }

  /** A row that this gives may be the stored one and not a copy, so only the last reading may change it. */
  [Symbol.iterator](): Iterator<Row> {
    return this.#blocks.length ? this.#all() : this.#latest.values();
  }

  *#all(): Generator<Row> {
    for (const block of this.#blocks) yield* new RowReader(readBlock(block, this.#claim), { slicesText: true }).rows();
    yield* this.#latest;
  }
}
