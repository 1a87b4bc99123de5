import { SpillFile } from '../../../io/spill/spill-file.js';
import { tuning } from '../../../io/tuning.js';
import { ByteWriter } from '../../../values/byte-writer.js';

const HELD_BYTES = 1 << 20;

/** Some bytes of a workbook, which may be on disk until they are asked for. */
export interface LazyBytes {
  length: number;
  chunks(): Iterable<Buffer>;
}

export const lazyBytesOf = (bytes: Buffer): LazyBytes => ({ length: bytes.length, chunks: () => [bytes] });

export const joinedBytes = (parts: LazyBytes[]): LazyBytes => ({
  length: parts.reduce((sum, { length }) => sum + length, 0),
  *chunks() {
    for (const part of parts) yield* part.chunks();
  },
});

/** Bytes that are written in order, of which only the latest stay in memory. */
export class Spool {
  /** Write to this, and then call `makeRoom`. */
  readonly latest = new ByteWriter();
  readonly #heldBytes = Math.min(HELD_BYTES, tuning.memoryBytes);
  #file: SpillFile | undefined;
  #spilled = 0;

  get length(): number {
    return this.#spilled + this.latest.length;
  }

  makeRoom(): void {
    const { latest } = this;
    if (latest.length <= this.#heldBytes) return;
    (this.#file ??= new SpillFile()).append(latest.bytes.subarray(0, latest.length));
    this.#spilled += latest.length;
    latest.length = 0;
  }

  range(start: number, end: number): LazyBytes {
    return { length: end - start, chunks: () => this.#chunks(start, end) };
  }

  close(): void {
    this.#file?.close();
    this.#file = undefined;
  }

  *#chunks(start: number, end: number): Generator<Buffer> {
    const spilledEnd = Math.min(end, this.#spilled);
    for (let position = start; position < spilledEnd; position += HELD_BYTES)
      yield (this.#file as SpillFile).read({ position, length: Math.min(HELD_BYTES, spilledEnd - position) });
    if (end > this.#spilled) yield this.latest.bytes.subarray(Math.max(0, start - this.#spilled), end - this.#spilled);
  }
}
