import { createRequire } from 'node:module';
import type { Worker } from 'node:worker_threads';
import { messageOf } from '../../values/errors.js';
import type { ChunkResult, ChunkTask, Segment } from './segment.js';

/** `id` tells the segments on one thread apart. */
export type Request = { id: number } & ({ open: Segment } | { task: ChunkTask } | { close: true });
export type Reply = { result?: ChunkResult; error?: string };

/** A worker thread, which answers each request in turn. It keeps the process alive only while it owes an answer. */
class WorkerThread {
  hasEnded = false;
  readonly #unanswered: ((reply: Reply) => void)[] = [];

  constructor(private readonly worker: Worker) {
    worker.on('message', (reply: Reply) => this.#answer(reply));
    worker.on('error', (error) => this.#end(messageOf(error)));
    worker.on('exit', (code) => this.#end(`exit code ${code}`));
    worker.unref();
  }

  get load(): number {
    return this.#unanswered.length;
  }

  async ask(request: Request): Promise<ChunkResult | undefined> {
    const reply = await new Promise<Reply>((resolve) => {
      if (this.hasEnded) return resolve({ error: 'it has ended' });
      // The bytes are copied. Once any buffer has been transferred, V8 checks for that at every access to a typed array.
      this.worker.postMessage(request);
      if (this.#unanswered.push(resolve) === 1) this.worker.ref();
    });
    if (reply.error !== undefined) throw new Error(`A worker thread failed: ${reply.error}`);
    return reply.result;
  }

  #answer(reply: Reply): void {
    this.#unanswered.shift()?.(reply);
    if (!this.#unanswered.length) this.worker.unref();
  }

  #end(error: string): void {
    this.hasEnded = true;
    while (this.#unanswered.length) this.#answer({ error });
  }
}

/** All runs of the process share the threads. */
let threads: WorkerThread[] = [];
let lastId = 0;

/** Starts threads before they are needed, since a thread takes a tenth of a second to be of use. `most` may follow. */
export function startThreads(count: number, most: number): void {
  const require = createRequire(import.meta.url);
  const { Worker } = require('node:worker_threads') as typeof import('node:worker_threads');
  threads = threads.filter((thread) => !thread.hasEnded);
  // A quarter of V8's usual room for new objects costs a thread 4% of its speed, and saves 25 MB.
  const resourceLimits = most > 1 ? { maxYoungGenerationSizeMb: 12 } : {};
  while (threads.length < count)
    threads.push(new WorkerThread(new Worker(require.resolve('#worker'), { resourceLimits })));
}

/** A segment on one of the worker threads. */
export class SegmentWorker {
  isReady = false;
  readonly opened: Promise<void>;
  readonly #id = ++lastId;

  private constructor(
    private readonly thread: WorkerThread,
    segment: Segment,
  ) {
    this.opened = thread.ask({ id: this.#id, open: segment }).then(() => {
      this.isReady = true;
    });
  }

  /** Opens it on the threads from one place up to another. */
  static open(segment: Segment, from: number, count: number, most: number): SegmentWorker[] {
    startThreads(count, most);
    return threads.slice(from, count).map((thread) => new SegmentWorker(thread, segment));
  }

  /** The number of requests that its thread has yet to answer. */
  get load(): number {
    return this.thread.load;
  }

  run(task: ChunkTask): Promise<ChunkResult | undefined> {
    // A view is sent with all of its buffer, so a small one is copied first.
    const chunks = task.chunks.map((chunk) =>
      chunk.bytes.buffer.byteLength < 2 * chunk.bytes.length ? chunk : { ...chunk, bytes: new Uint8Array(chunk.bytes) },
    );
    return this.thread.ask({ id: this.#id, task: { ...task, chunks } });
  }

  close(): void {
    this.thread.ask({ id: this.#id, close: true }).catch(() => undefined);
  }
}
