import type { Key } from '../../change-log.js';
import type { Place } from './dump.js';
import type { LogListener } from './events.js';

/** A transaction that changed the table, with one of its keys. It holds that row's lock until queries see it. */
interface Commit {
  start: Place;
  key: Key;
}

/** How many of the latest commits are asked after. Each that stays locked costs a wait. */
const KEPT_COMMITS = 3;
/** XA transactions are committed in no order, so each of the latest is asked after. */
const KEPT_DECISIONS = 100;

const isBefore = (a: Place, b: Place): boolean =>
  a.file === b.file ? a.offset < b.offset : a.file.localeCompare(b.file, 'en', { numeric: true }) < 0;

/** Finds how far into the binary log queries see, which has a transaction before they do. */
export class LoggedCommits implements LogListener {
  /** Where the table's changes may start. After `forget`, that is with the next transaction. */
  #floor: Place | undefined;
  readonly #start: Place;
  #current: Commit | undefined;
  readonly #latest: Commit[] = [];
  readonly #prepared = new Map<string, Commit>();
  readonly #decided: Commit[] = [];

  constructor(
    from: Place,
    private readonly found: (key: Key) => void,
  ) {
    this.#floor = from;
    this.#start = { ...from };
  }

  began(start: Readonly<Place>): void {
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

  /** For a first reading that meets a statement on the table, which had to wait for all that came before it. */
  forget(): void {
    this.#floor = this.#current = undefined;
    this.#latest.length = this.#decided.length = 0;
  }

  /**
   * The latest place, up to `end`, before which queries see every change. Ordinary transactions are committed in the
   * log's order, so one that is seen vouches for those before it. With `areSeen`, the server has vouched for them all.
   */
  async seenUntil(end: Place, areSeen: boolean, isUnlocked: (key: Key) => Promise<boolean>): Promise<Place> {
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
    return unseen.reduce((earliest, place) => (isBefore(place, earliest) ? place : earliest), end);
  }

  #endCurrent(): void {
    if (this.#current && this.#latest.push(this.#current) > KEPT_COMMITS) this.#latest.shift();
    this.#current = undefined;
  }
}
