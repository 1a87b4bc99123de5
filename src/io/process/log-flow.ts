import { setImmediate as nextTurn } from 'node:timers/promises';

/** Backpressure for the log: a slow reader of the log pauses the work, as a blocking write would, but signals still arrive. */
class LogFlow {
  readonly #holders = new Set<unknown>();
  readonly #waiting = new Set<() => void>();

  get isHeld(): boolean {
    return this.#holders.size > 0;
  }

  hold(holder: unknown): void {
    this.#holders.add(holder);
  }

  release(holder: unknown): void {
    if (this.#holders.delete(holder) && !this.isHeld) for (const wake of this.#waiting) wake();
  }

  /** Lets signals and other work run, for one turn of the event loop or for as long as the log is held. */
  giveWay(run: { signal: AbortSignal }): Promise<void> {
    return this.isHeld ? this.room(run.signal) : nextTurn();
  }

  /** Resolves when the log has room again, or when `signal` fires. */
  room(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      if (!this.isHeld || signal?.aborted) return resolve();
      const wake = (): void => {
        this.#waiting.delete(wake);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      this.#waiting.add(wake);
      signal?.addEventListener('abort', wake);
    });
  }
}

export const logFlow = new LogFlow();
