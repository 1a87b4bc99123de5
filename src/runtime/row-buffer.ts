import type { Outlet } from '../sdk/streams.js';
import type { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';

/** Collects the rows that a step puts, until they are handed on. */
export class RowBuffer implements Outlet {
  layout: Layout | undefined;
  copiesRows = false;
  watchedLayout: Layout | undefined;
  /** While a step is watched, its outlets share this list, which keeps the order in which rows were put. */
  watched: Row[] | undefined;
  #rows: Row[] = [];

  get size(): number {
    return this.#rows.length;
  }

  put(row: Row): void {
    // V8 stops inlining `push` here once it has seen the new, empty list change its kind.
    this.#rows[this.#rows.length] = row;
    this.watched?.push(row.slice());
  }

  /** The list itself may be kept. */
  putAll(rows: Row[]): void {
    if (this.#rows.length || this.watched) for (const row of rows) this.put(row);
    else this.#rows = rows;
  }

  take(): Row[] {
    const rows = this.#rows;
    if (rows.length) this.#rows = [];
    return rows;
  }
}
