// What the steps that set variables from a row have in common.
import type { Processor, Step } from '../../sdk/index.js';
import { materialized } from '../../values/field.js';
import { compatibleFormatter } from '../../values/java-text.js';
import type { Column } from '../../values/layout.js';
import type { Row } from '../../values/value.js';

/** Formats a value without its field's mask. */
export const plainText = (column: Column, row: Row): string | null =>
  compatibleFormatter(materialized(column.field))(column.reader()(row));

/** Passes on the step's only row. A second one is an error. */
export function fromOneRow(
  step: Step,
  { onRow, onNoRow }: { onRow: (row: Row) => void; onNoRow: () => void },
): Processor {
  let hasRow = false;
  return {
    row(row) {
      if (hasRow) {
        step.dispatch();
        throw new Error('Only one row was expected, to set the variables from, and a second came.');
      }
      hasRow = true;
      onRow(row);
      return row;
    },
    end() {
      if (!hasRow) onNoRow();
    },
  };
}
