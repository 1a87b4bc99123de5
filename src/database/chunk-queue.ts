import { SpillFile, type Extent } from '../io/spill/spill-file.js';
import type { FlowControl } from './session.js';

const MAX_HELD = 8;

/**
 * Holds a result's rows between the socket and a slower reader. When it is full, it pauses `flow`, or spills to disk if
 * there is none.
 */
export class ChunkQueue {
  readonly #chunks: (Buffer | Extent)[] = [];
  #spill: SpillFile | undefined;
  #state: 'open' | 'ended' | 'abandoned' | Error = 'open';
  #wake: (() => void) | undefined;

  constructor(private readonly flow?: FlowControl) {}

  push(chunk: Buffer): void {
    if (this.#state !== 'open') return;
    const isFull = this.#chunks.length >= MAX_HELD;
    try {
      this.#chunks.push(isFull && !this.flow ? (this.#spill ??= new SpillFile()).append(chunk) : chunk);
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

  /** Drops the chunks that it holds, and all that come later. */
  abandon(): void {
    this.#state = 'abandoned';
    this.#chunks.length = 0;
    this.#spill?.close();
    this.#spill = undefined;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (;;) {
      const chunk = this.#chunks.shift();
      if (this.#chunks.length < MAX_HELD / 2) this.flow?.resume();
      if (chunk) yield 'position' in chunk ? (this.#spill as SpillFile).read(chunk) : chunk;
      else if (this.#state instanceof Error) throw this.#state;
      else if (this.#state !== 'open') return;
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }
}
