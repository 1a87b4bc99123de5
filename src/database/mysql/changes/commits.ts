import type { Key } from '../../change-log.js';
import type { BinlogPosition } from './dump.js';
import type { LogListener } from './events.js';

/** A transaction that changed the table, with one of its keys. It holds that row's lock until queries see it. */
interface Commit {
  start: BinlogPosition;
  key: Key;
}

/** How many of the latest commits are checked. Each one whose row stays locked costs a wait. */
const KEPT_COMMITS = 3;
/** XA transactions are committed in any order, so each of the latest must be checked. */
const KEPT_DECISIONS = 100;

const isBefore = (a: BinlogPosition, b: BinlogPosition): boolean =>
  a.file === b.file ? a.offset < b.offset : a.file.localeCompare(b.file, 'en', { numeric: true }) < 0;

/** The binary log has a transaction before queries see it. This finds the position up to which they see everything. */
export class LoggedCommits implements LogListener {
  /**
   * The earliest position at which the table may have changed. After `forget`, it is the start of the next transaction.
   */
  #floor: BinlogPosition | undefined;
  readonly #start: BinlogPosition;
  #current: Commit | undefined;
  readonly #latest: Commit[] = [];
  readonly #prepared = new Map<string, Commit>();
  readonly #decided: Commit[] = [];

  constructor(
    from: BinlogPosition,
    private readonly found: (key: Key) => void,
  ) {
    this.#floor = from;
    this.#start = { ...from };
  }

  began(start: Readonly<BinlogPosition>): void {
    this.#endCurrent();
    Object.assign(this.#start, start);
    this.#floor ??= { ...start };
  }

  changed(key: Key): void {
    this.#current ??= { start: { ...this.#start }, key };
    this.found(key);
  }

  prepared(xid: string): void {
    if (this.#current) this.#prepared.set(xid, this.#current);
    this.#current = undefined;
  }

  decided(xid: string): void {
    const commit = this.#prepared.get(xid);
    this.#prepared.delete(xid);
    if (commit && this.#decided.push(commit) > KEPT_DECISIONS) this.#decided.shift();
  }

  /**
   * Called when the first run finds a statement on the table. That statement had to wait for all earlier transactions.
   */
  forget(): void {
    this.#floor = this.#current = undefined;
    this.#latest.length = this.#decided.length = 0;
  }

  /**
   * The latest position, up to `end`, before which queries see every change. Ordinary transactions are committed in the
   * order of the log, so if one is visible, all earlier ones are too. `areSeen` says that the server has confirmed this
   * for all of them.
   */
  async seenUntil(
    end: BinlogPosition,
    areSeen: boolean,
    isUnlocked: (key: Key) => Promise<boolean>,
  ): Promise<BinlogPosition> {
    this.#endCurrent();
    const unseen = [...this.#prepared.values()].map(({ start }) => start);
    for (let i = this.#latest.length - 1; i >= 0 && !areSeen; i--) {
      if (await isUnlocked(this.#latest[i].key)) break;
      unseen.push(i ? this.#latest[i].start : (this.#floor ?? end));
    }
    for (const { start, key } of this.#decided) {
      if (await isUnlocked(key)) continue;
      unseen.push(start);
      break;
    }
    return unseen.reduce((earliest, position) => (isBefore(position, earliest) ? position : earliest), end);
  }

  #endCurrent(): void {
    if (this.#current && this.#latest.push(this.#current) > KEPT_COMMITS) this.#latest.shift();
    this.#current = undefined;
  }
}
