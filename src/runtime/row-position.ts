import type { Row } from '../values/value.js';

/** Which row a step is at, for messages and for the limits of its error hop. */
export class RowPosition {
  batch: readonly Row[] = [];
  /** The place in the batch, or -1 between rows. */
  index = -1;
  /** The number of rows that were read before the batch. */
  rowsBefore = 0;

  /** The number, from 1, of the current row, or else of a given row of the batch. */
  rowNumber(row?: Row): number | undefined {
    const index = this.index >= 0 || !row ? this.index : this.batch.indexOf(row);
    return index < 0 ? undefined : this.rowsBefore + index + 1;
  }

  /** Gives a function that brings back the position as it is now. */
  save(): () => void {
    const { batch, index, rowsBefore } = this;
    return () => Object.assign(this, { batch, index, rowsBefore });
  }
}
