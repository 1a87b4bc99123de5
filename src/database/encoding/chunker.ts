import { tuning } from '../../io/tuning.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { RowSink } from '../statement.js';
import { writeCell } from './cells.js';

/** Packs the rows that a driver gives as values into chunks for a sink. Those past the limit are dropped. */
export class Chunker {
  count = 0;
  readonly #out = new ByteWriter();
  readonly #chunkBytes = tuning.chunkBytes;

  constructor(
    private readonly sink: Pick<RowSink, 'rows'> | undefined,
    /** With 0, there is no limit. */
    private readonly limit = 0,
  ) {}

  get isFull(): boolean {
    return this.limit > 0 && this.count >= this.limit;
  }

  add(cells: readonly (string | Uint8Array | null)[]): void {
    if (this.isFull) return;
    this.count++;
    if (this.sink) for (const cell of cells) writeCell(cell, this.#out);
    if (this.#out.length >= this.#chunkBytes) this.flush();
  }

  flush(): void {
    if (this.#out.length) this.sink?.rows(this.#out.take());
  }
}
