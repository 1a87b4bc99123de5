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
    if (!writes.length) return false;
    const { table } = writes[0];
    let entry = this.#latest;
    if (entry?.table !== table) {
      entry = this.#all.get(table) ?? { table, count: 0 };
      this.#all.set(table, entry);
      this.#latest = entry;
    }
    entry.count += writes.length;
    const isDue = entry.count >= this.commitSize;
    if (isDue) entry.count %= this.commitSize;
    return isDue;
  }

  copy(): WriteCounts {
    const copy = new WriteCounts(this.commitSize);
    for (const [table, entry] of this.#all) copy.#all.set(table, { ...entry });
    return copy;
  }
}
