// Runs the row-wise parts of steps, on the main thread and on the others.
import type { Schema, SettingsOf } from '../document/settings.js';
import type { PureContext, RowHandler, StepDefinition } from '../sdk/define-step.js';
import type { PureStep } from '../sdk/step.js';
import { isStop } from '../sdk/stopping.js';
import { messageOf } from '../values/errors.js';
import type { Row } from '../values/value.js';
import type { RowBuffer } from './row-buffer.js';
import type { RowPosition } from './row-position.js';

/** With more rows, the processor drops the first rows' memory from its cache before it comes to them. */
const ROWS_AHEAD = 128;

/** Sends a row whose handler has thrown down the error hop, or throws. */
export type RowRejecter = (row: Row, error: unknown) => void;

/** It gives undefined if a handler that throws is to fail the step. */
export function rowRejecter(
  type: StepDefinition,
  settings: SettingsOf<Schema>,
  step: PureStep,
): RowRejecter | undefined {
  const code = type.errorCode;
  if (!step.hasErrorHop || code === undefined) return undefined;
  return (row, error) => {
    if (isStop(error)) throw error;
    step.reject(row, { description: messageOf(error), fields: type.errorField?.(settings, error), code });
  };
}

/** What handles a step's rows on any thread, if the step has such a part for its settings. */
export function rowHandlerOf(
  type: StepDefinition,
  context: PureContext<SettingsOf<Schema>, unknown>,
  position: RowPosition,
): { role: 'stateless' | 'numbering'; handle: RowHandler } | undefined {
  const handle = type.stateless?.(context);
  if (handle) return { role: 'stateless', handle };
  const number = type.numbering?.(context);
  return number && { role: 'numbering', handle: (row) => number(row, position.rowsBefore + position.index) };
}

/** Has a handler take each row of a batch. With `reject`, it works on copies, so that a rejected row is as it came. */
export function handleRows(
  rows: Row[],
  handle: RowHandler,
  outlet: RowBuffer,
  position: RowPosition,
  reject?: RowRejecter,
): void {
  for (let i = 0; i < rows.length; i++) {
    position.index = i;
    if (i % ROWS_AHEAD === 0) handle.lookAhead?.(rows, i, Math.min(i + ROWS_AHEAD, rows.length));
    try {
      const result = handle(reject ? rows[i].slice() : rows[i]);
      if (result) outlet.put(result);
    } catch (error) {
      if (!reject) throw error;
      reject(rows[i], error);
    }
  }
  position.index = -1;
}

/** A sink passes its rows on once they are encoded. An aggregate puts out only what it makes of them. */
export function passEncodedRows(rows: Row[], { kind }: StepDefinition, outlet: RowBuffer): void {
  if (kind !== 'aggregate') outlet.putAll(rows);
}
