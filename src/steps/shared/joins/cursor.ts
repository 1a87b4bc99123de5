import type { InputStream } from '../../../sdk/index.js';
import type { Row } from '../../../values/value.js';

/** Reads a stream one row at a time, and waits only between batches: `if (!cursor.advance()) await cursor.load()`. */
export class Cursor {
  /** Undefined before the first `load` and after the last row. */
  row: Row | undefined;
  #batch: Row[] = [];
  #index = 0;

  constructor(
    private readonly stream: InputStream,
    private readonly conform?: (row: Row) => Row,
  ) {
    // A merge leaves one input waiting while it reads another, so each hop should buffer only one batch.
    stream.narrow();
  }

  /** Moves to the next row of the batch. Returns false if there is none, and `load` must then be called. */
  advance(): boolean {
    if (++this.#index >= this.#batch.length) return false;
    this.row = this.#batch[this.#index];
    return true;
  }

  /** Whether the rows of the batch are in an order. */
  isSortedBy(compare: (a: Row, b: Row) => number): boolean {
    return this.#batch.every((row, i, rows) => !i || compare(rows[i - 1], row) <= 0);
  }

  async load(): Promise<void> {
    this.#batch = (await this.stream.read()) ?? [];
    if (this.conform) this.#batch.forEach(this.conform);
    this.#index = 0;
    this.row = this.#batch.at(0);
  }
}
