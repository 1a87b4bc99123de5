import { setMaxListeners } from 'node:events';

/** How long a draft's removal may take. A stopped process has 8 seconds to end. */
const CLEAN_UP_MILLIS = 5000;

/** The clients and sessions that a run shares with all the runs that it starts. */
export class Connections {
  readonly #kept = new Map<string, unknown>();
  readonly #turns = new Map<string, Promise<unknown>>();
  readonly #cleanUps = new Set<Promise<unknown>>();
  readonly #closing = new AbortController();

  constructor() {
    setMaxListeners(0, this.closed);
  }

  /** Fires when the run has ended. Whatever holds a connection closes it then. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** Makes a value once for each key, which is any plain data. `close` is called with it when the run has ended. */
  keep<T>(key: unknown, make: () => T, close?: (value: T) => void): T {
    const text = JSON.stringify(key);
    if (!this.#kept.has(text)) {
      this.closed.throwIfAborted();
      const value = make();
      this.#kept.set(text, value);
      if (close) this.closed.addEventListener('abort', () => close(value));
    }
    return this.#kept.get(text) as T;
  }

  /** Does `work` after all earlier work with that key. */
  inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#turns.get(key) ?? Promise.resolve()).then(work, work);
    this.#turns.set(key, result);
    return result;
  }

  /** Starts work that the run waits for at its end. It must not reject. */
  cleanUp(work: (signal: AbortSignal) => Promise<void>): void {
    const done = work(AbortSignal.timeout(CLEAN_UP_MILLIS)).finally(() => this.#cleanUps.delete(done));
    this.#cleanUps.add(done);
  }

  async close(): Promise<void> {
    await Promise.all(this.#cleanUps);
    this.#closing.abort(new Error('The run has ended.'));
    this.#kept.clear();
  }
}
