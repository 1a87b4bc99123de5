import { SpillFile, type Extent } from '../io/spill/spill-file.js';
import type { Flow } from './dialect.js';

const MAX_HELD = 8;

/** Holds a result's rows between the socket and a slower reader: by pausing `flow`, or without one, on disk. */
export class PieceQueue {
  readonly #pieces: (Buffer | Extent)[] = [];
  #spill: SpillFile | undefined;
  #state: 'open' | 'ended' | 'abandoned' | Error = 'open';
  #wake: (() => void) | undefined;

  constructor(private readonly flow?: Flow) {}

  push(piece: Buffer): void {
    if (this.#state !== 'open') return;
    const isFull = this.#pieces.length >= MAX_HELD;
    try {
      this.#pieces.push(isFull && !this.flow ? (this.#spill ??= new SpillFile()).append(piece) : piece);
    } catch (error) {
      this.end(error as Error);
    }
    if (isFull) this.flow?.pause();
    this.#wake?.();
  }

  end(error?: Error): void {
    if (this.#state === 'open') this.#state = error ?? 'ended';
    this.flow?.resume();
    this.#wake?.();
  }

  /** Drops what is held and what is still to come. */
  abandon(): void {
    this.#state = 'abandoned';
    this.#pieces.length = 0;
    this.#spill?.close();
    this.#spill = undefined;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (;;) {
      const piece = this.#pieces.shift();
      if (this.#pieces.length < MAX_HELD / 2) this.flow?.resume();
      if (piece) yield 'position' in piece ? (this.#spill as SpillFile).read(piece) : piece;
      else if (this.#state instanceof Error) throw this.#state;
      else if (this.#state !== 'open') return;
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }
}
