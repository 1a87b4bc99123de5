import type { Row } from '../../values/value.js';
import type { Identifier } from './identity.js';
import type { Found, Lookup } from './lookup.js';
import type { Write } from './write.js';

/** What is to be done for one row. */
export interface Decision {
  /** In the order of the task's `writes`. */
  writes: readonly Write[];
  /** The values for the writes, where they are not the row's own. */
  values?: Row;
  /** Whether it must stay in its place among the writes for other keys. */
  keepsPlace?: boolean;
  /** Counts the row and puts it out, once it is written. By then later rows are too, so what may fail goes in `decide`. */
  finish: (row: Row, values: Row) => void;
}

/** A step's work on a table, told for one row: look it up, decide, write. `Batcher` does it for many at once. */
export interface Task {
  lookup?: Lookup;
  /** The values for the look-up, where they are not the row's own. */
  probe?(row: Row): Row;
  /** The look-up's answer, if it is known without asking. `unfinished` are written for the same key, and yet to finish. */
  recall?(probe: Row, unfinished?: readonly Decision[]): Found | undefined;
  /** A guess at the answer once an earlier row of the same key is written. Without one, the batch ends at that row. */
  foresee?(probe: Row, written: Row, decision: Decision): Found | undefined;
  /** Told of each row's answer, in order, even if the row then fails. */
  lookedUp?(probe: Row, found: Found): void;
  /** It may be asked again for the same row, so it changes nothing. Throwing fails the row. */
  decide(row: Row, found: Found): Decision;
  /** All that it may write, in the order in which a batch does them. */
  writes: readonly Write[];
  /** 'unrelated' if rows never depend on each other. If it is undefined, any write may change any row's look-up. */
  identify: Identifier | 'unrelated' | undefined;
}
