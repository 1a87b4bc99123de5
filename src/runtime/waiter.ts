/** Something that a step copy waits for. */
export interface Wait {
  isOver: () => boolean;
  /** The step copies that could end the wait. */
  on: () => Waiter[];
  /** A wait for room in a hop has this, which ends the wait by letting the hop spill to disk. */
  spill?: () => void;
}

/** The number of waits for room in the whole process. Without one, there is no deadlock to look for. */
let waitsForRoom = 0;

/** Does a step copy's waiting, and so can tell when copies would wait for each other for ever. */
export class Waiter {
  /** The step's connections. */
  readonly databases: { waitedMillis: number; queuedMillis: number }[] = [];
  idleMillis = 0;
  /** A query is also under way while its step waits for room for the rows, which is not the database's doing. */
  #idleDatabaseMillis = 0;
  readonly #waits = new Map<Wait, () => void>();
  #endSideWait: (() => void) | undefined;

  /** How long it has waited for other step copies, also for its turn on a connection that they share. */
  get waitedMillis(): number {
    return this.databases.reduce((sum, { queuedMillis }) => sum + queuedMillis, this.idleMillis);
  }

  /** How long it has waited for a database and for nothing else. */
  get databaseMillis(): number {
    return this.#allDatabaseMillis - this.#idleDatabaseMillis;
  }

  get #allDatabaseMillis(): number {
    let sum = 0;
    for (const { waitedMillis } of this.databases) sum += waitedMillis;
    return sum;
  }

  /** Whether it waits for other step copies. */
  get isWaiting(): boolean {
    return this.#waits.size > 0;
  }

  /** Notes that it waits for some copies by other means than hops, until the returned function is called. */
  waitOn(others: Waiter[]): () => void {
    const wait = { isOver: () => false, on: () => others };
    this.#waits.set(wait, () => undefined);
    return () => this.#waits.delete(wait);
  }

  async until(wait: Wait): Promise<void> {
    if (wait.isOver()) return;
    const over = new Promise<void>((resolve) => this.#waits.set(wait, resolve));
    if (wait.spill) waitsForRoom++;
    if (waitsForRoom) this.breakDeadlock();
    await this.idle(over);
    if (wait.spill) waitsForRoom--;
  }

  /** Waits while the step has other work under way, so this wait makes it neither idle nor stuck. */
  async besideWork(isOver: () => boolean): Promise<void> {
    while (!isOver()) await new Promise<void>((resolve) => (this.#endSideWait = resolve));
  }

  /** Awaits something without counting the time as the step's own. */
  async idle<T>(promise: Promise<T>): Promise<T> {
    const started = performance.now();
    const databaseMillis = this.#allDatabaseMillis;
    const value = await promise;
    this.idleMillis += performance.now() - started;
    this.#idleDatabaseMillis += this.#allDatabaseMillis - databaseMillis;
    return value;
  }

  /** It must be called whenever something that the step may be waiting for has changed. */
  wake(): void {
    this.#endSideWait?.();
    this.#endSideWait = undefined;
    for (const [wait, resolve] of this.#waits) {
      if (!wait.isOver()) continue;
      this.#waits.delete(wait);
      resolve();
    }
    if (waitsForRoom && this.#waits.size) this.breakDeadlock();
  }

  /**
   * Lets a hop spill if all the copies that could end a wait are waiting too, as when a split stream has rejoined with
   * one branch full. They stay `stuck` if none of them waits for room.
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

    const forRoom = (waiter: Waiter): Wait[] => [...waiter.#waits.keys()].filter(({ spill }) => spill);
    const candidates = [...stuck].flatMap(forRoom);
    // The hop to spill is the one whose reader is busy with another input, not one that is merely backed up.
    const cause = candidates.find((wait) => wait.on().every((reader) => !forRoom(reader).length)) ?? candidates[0];
    cause?.spill?.();
    return cause ? 'moving' : 'stuck';
  }
}
