/** Limits how many operations run at once. The others wait in order. */
export class Semaphore {
  #free: number;
  readonly #waiting = new Set<() => void>();

  constructor(size: number) {
    this.#free = size;
  }

  /** If `signal` is aborted during the wait, `work` is called without a slot so that it can clean up. */
  async use<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    if (signal.aborted || !(await this.#take(signal))) return work();
    try {
      return await work();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.#free++;
    }
  }

  #take(signal: AbortSignal): boolean | Promise<boolean> {
    if (this.#free > 0) {
      this.#free--;
      return true;
    }
    return new Promise((resolve) => {
      const wake = (): void => {
        this.#waiting.delete(wake);
        resolve(true);
      };
      this.#waiting.add(wake);
      signal.addEventListener('abort', () => this.#waiting.delete(wake) && resolve(false), { once: true });
    });
  }
}
