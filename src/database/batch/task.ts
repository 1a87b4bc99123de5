import type { Row } from '../../values/value.js';
import type { Identifier } from './identity.js';
import type { Found, Lookup } from './lookup.js';
import type { Write } from './write.js';

/** What is to be done for one row. */
export interface Decision {
  /** They are in the same order as in the task's `writes`. */
  writes: readonly Write[];
  /** The values to write, if they are not those of the row. */
  values?: Row;
  /** Whether it must keep its order among the writes for other keys. */
  keepsOrder?: boolean;
  /**
   * Counts the row and puts it out after it is written. Later rows are written by then too, so all that may fail
   * belongs in `decide`.
   */
  finish: (row: Row, values: Row) => void;
}

/**
 * A step's work on a table, described for one row: look it up, decide, and write. `Batcher` does it for many rows at
 * once.
 */
export interface Task {
  lookup?: Lookup;
  /** Gives the values to look up, if they are not those of the row. */
  probe?(row: Row): Row;
  /**
   * Gives the match if it is known without a query. `unfinished` are earlier writes of the same key whose `finish` has
   * not run yet.
   */
  fromCache?(probe: Row, unfinished?: readonly Decision[]): Found | undefined;
  /** Gives what `fromCache` would for each probe, but faster. */
  allFromCache?(probes: readonly Row[]): (Found | undefined)[];
  /** Whether a match never leaves the cache or changes there, and `onLookup` has nothing to do for it. */
  isCacheFinal?: boolean;
  /**
   * Predicts the match after an earlier row with the same key is written. Without a prediction, the sub-batch ends at
   * that row.
   */
  predict?(probe: Row, written: Row, decision: Decision): Found | undefined;
  /** Called with each row's match, in order, even if the row then fails. */
  onLookup?(probe: Row, found: Found): void;
  /** It may be called again for the same row, so it must change nothing. If it throws, the row fails. */
  decide(row: Row, found: Found): Decision;
  /** All the writes that it may choose, in the order in which a batch does them. */
  writes: readonly Write[];
  /** It is 'unrelated' if rows never depend on each other, and undefined if any write may change any row's match. */
  identify: Identifier | 'unrelated' | undefined;
}
