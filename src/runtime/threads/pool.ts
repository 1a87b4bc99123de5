import { createRequire } from 'node:module';
import type { Worker } from 'node:worker_threads';
import { messageOf } from '../../values/errors.js';
import type { Shortcut, Stretch } from './stretch.js';

export type Request = { id: number } & ({ open: Stretch } | { piece: Uint8Array } | { close: true });
export type Reply = { shortcut?: Shortcut; error?: string };

/** A worker thread, which answers each request in turn. It keeps the process alive only while it owes an answer. */
class Thread {
  isDead = false;
  readonly #owed: { resolve: (reply: Reply) => void }[] = [];

  constructor(private readonly worker: Worker) {
    worker.on('message', (reply: Reply) => this.#answer(reply));
    worker.on('error', (error) => this.#die(messageOf(error)));
    worker.on('exit', (code) => this.#die(`exit code ${code}`));
    worker.unref();
  }

  get load(): number {
    return this.#owed.length;
  }

  async ask(request: Request): Promise<Shortcut | undefined> {
    const reply = await new Promise<Reply>((resolve) => {
      if (this.isDead) return resolve({ error: 'it has ended' });
      // Copied, not transferred: once any buffer has been detached, V8 checks for that at every typed array access.
      this.worker.postMessage(request);
      if (this.#owed.push({ resolve }) === 1) this.worker.ref();
    });
    if (reply.error !== undefined) throw new Error(`A worker thread failed: ${reply.error}`);
    return reply.shortcut;
  }

  #answer(reply: Reply): void {
    this.#owed.shift()?.resolve(reply);
    if (!this.#owed.length) this.worker.unref();
  }

  #die(error: string): void {
    this.isDead = true;
    while (this.#owed.length) this.#answer({ error });
  }
}

let threads: Thread[] = [];
let lastId = 0;

/** A stretch on one of the process's worker threads. */
export class Lane {
  isReady = false;
  readonly opened: Promise<void>;
  readonly #id = ++lastId;

  private constructor(
    private readonly thread: Thread,
    stretch: Stretch,
  ) {
    this.opened = thread.ask({ id: this.#id, open: stretch }).then(() => void (this.isReady = true));
  }

  /** Starts threads that will be needed, since one takes a tenth of a second to be of use. */
  static warm(count: number): void {
    const require = createRequire(import.meta.url);
    const { Worker } = require('node:worker_threads') as typeof import('node:worker_threads');
    threads = threads.filter((thread) => !thread.isDead);
    // A quarter of V8's usual room for new objects costs a thread 4% of its speed, and saves 25 MB.
    const resourceLimits = count > 1 ? { maxYoungGenerationSizeMb: 12 } : {};
    while (threads.length < count) threads.push(new Thread(new Worker(require.resolve('#worker'), { resourceLimits })));
  }

  static open(stretch: Stretch, count: number): Lane[] {
    Lane.warm(count);
    return threads.slice(0, count).map((thread) => new Lane(thread, stretch));
  }

  /** The requests that its thread has yet to answer. */
  get load(): number {
    return this.thread.load;
  }

  run(piece: Uint8Array): Promise<Shortcut | undefined> {
    // A view takes all of its buffer along.
    const isMostOfIt = piece.buffer.byteLength < 2 * piece.length;
    return this.thread.ask({ id: this.#id, piece: isMostOfIt ? piece : new Uint8Array(piece) });
  }

  close(): void {
    this.thread.ask({ id: this.#id, close: true }).catch(() => undefined);
  }
}
