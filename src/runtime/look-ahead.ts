import type { Row } from '../values/value.js';
import type { RowHandler } from '../sdk/define-step.js';

/** With more, the processor forgets where the first rows' memory is before it comes to them. */
const ROWS_AHEAD = 128;

/** To be called before each row is handled. */
export function lookAhead(handle: RowHandler, rows: readonly Row[], index: number): void {
  if (index % ROWS_AHEAD === 0) handle.lookAhead?.(rows, index, Math.min(index + ROWS_AHEAD, rows.length));
}
