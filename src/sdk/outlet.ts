import type { Layout } from '../values/layout.js';
import type { Row } from '../values/value.js';

/** Where a step puts rows until they are handed on. A row that is put is no longer the step's to change. */
export class Outlet {
  layout: Layout | undefined;
  rows: Row[] = [];
  /** Makes a target's outlet give each copy of the target every row, where it would deal them. */
  copiesRows = false;
  /** Shared by a step's outlets while it is watched, to keep the order in which rows were put. */
  watched: Row[] | undefined;
  /** The layout that watchers are shown, if its names differ from those that the next steps get. */
  watchedLayout: Layout | undefined;

  put(row: Row): void {
    // Not `push`, which V8 stops inlining here once it has seen the new, empty list change its kind.
    this.rows[this.rows.length] = row;
    this.watched?.push(row.slice());
  }

  take(): Row[] {
    const { rows } = this;
    if (rows.length) this.rows = [];
    return rows;
  }
}
