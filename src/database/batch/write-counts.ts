import type { Table } from './table.js';
import type { Decision } from './task.js';

/** Counts the writes to each table since its last commit was due. */
export class WriteCounts {
  /** Most steps write one table, so this saves a Map lookup for each row. */
  #latest: { table: Table; count: number } | undefined;
  readonly #all = new Map<Table, { table: Table; count: number }>();

  constructor(private readonly commitSize: number) {}

  /** Counts a row's writes, and tells whether a commit is due after them. */
  add({ writes }: Decision): boolean {
    return writes.length > 0 && this.addTo(writes[0].table, writes.length);
  }

  addTo(table: Table, count: number): boolean {
    const entry = this.#entryOf(table);
    entry.count += count;
    const isDue = entry.count >= this.commitSize;
    if (isDue) entry.count %= this.commitSize;
    return isDue;
  }

  /** How many of `count` more writes come before their first or last commit. If none is due, all of them do. */
  upToCommit(table: Table, count: number, which: 'first' | 'last'): number {
    const first = this.commitSize - this.#entryOf(table).count;
    if (first > count) return count;
    return which === 'first' ? first : count - ((count - first) % this.commitSize);
  }

  copy(): WriteCounts {
    const copy = new WriteCounts(this.commitSize);
    for (const [table, entry] of this.#all) copy.#all.set(table, { ...entry });
    return copy;
  }

  #entryOf(table: Table): { table: Table; count: number } {
    if (this.#latest?.table === table) return this.#latest;
    this.#latest = this.#all.get(table) ?? { table, count: 0 };
    this.#all.set(table, this.#latest);
    return this.#latest;
  }
}
