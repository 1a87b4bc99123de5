/** Something that a step copy waits for. */
export interface Wait {
  isOver: () => boolean;
  /** The step copies that could end the wait. */
  on: () => Waiter[];
  /** Set on a wait for room in a hop: ends it by letting the hop spill to disk. */
  relieve?: () => void;
}

/** In the whole process. Without one there is no deadlock to look for. */
let waitsForRoom = 0;

/** Does a step copy's waiting, and so can tell when copies wait on each other for good. */
export class Waiter {
  waitedMillis = 0;
  readonly #waits = new Map<Wait, () => void>();
  #wakeAside: (() => void) | undefined;

  /** Whether it waits for other step copies. */
  get isWaiting(): boolean {
    return this.#waits.size > 0;
  }

  /** Notes that it waits for some copies by other means than hops, until the function that it gives is called. */
  waitOn(others: Waiter[]): () => void {
    const wait = { isOver: () => false, on: () => others };
    this.#waits.set(wait, () => undefined);
    return () => this.#waits.delete(wait);
  }

  async until(wait: Wait): Promise<void> {
    if (wait.isOver()) return;
    const over = new Promise<void>((resolve) => this.#waits.set(wait, resolve));
    if (wait.relieve) waitsForRoom++;
    if (waitsForRoom) this.breakDeadlock();
    await this.idle(over);
    if (wait.relieve) waitsForRoom--;
  }

  /** Waits while the step has other work under way, which alone tells whether it is idle or stuck. */
  async during(isOver: () => boolean): Promise<void> {
    while (!isOver()) await new Promise<void>((resolve) => (this.#wakeAside = resolve));
  }

  /** Awaits something without counting the time as the step's own. */
  async idle<T>(promise: Promise<T>): Promise<T> {
    const started = performance.now();
    const value = await promise;
    this.waitedMillis += performance.now() - started;
    return value;
  }

  /** To be called whenever what it may be waiting for has changed. */
  wake(): void {
    this.#wakeAside?.();
    this.#wakeAside = undefined;
    for (const [wait, resolve] of this.#waits) {
      if (!wait.isOver()) continue;
      this.#waits.delete(wait);
      resolve();
    }
    if (waitsForRoom && this.#waits.size) this.breakDeadlock();
  }

  /**
   * If all the copies that could end a wait are waiting too, as when a split stream has rejoined with one branch full,
   * it lets a hop spill. They stay `stuck` if none of them waits for room.
   */
  breakDeadlock(): 'moving' | 'stuck' {
    const stuck = new Set<Waiter>([this]);
    for (const waiter of stuck) {
      if (!waiter.#waits.size) return 'moving';
      for (const wait of waiter.#waits.keys()) {
        if (wait.isOver()) return 'moving';
        for (const other of wait.on()) stuck.add(other);
      }
    }
    const forRoom = (waiter: Waiter): Wait[] => [...waiter.#waits.keys()].filter(({ relieve }) => relieve);
    const candidates = [...stuck].flatMap(forRoom);
    // The hop to spill is the one whose reader is busy with another input, not one that is merely backed up.
    const cause = candidates.find((wait) => wait.on().every((reader) => !forRoom(reader).length)) ?? candidates[0];
    cause?.relieve?.();
    return cause ? 'moving' : 'stuck';
  }
}
