import { Context, running } from '../../../languages/host/context.js';
import { directCaller } from '../../../languages/host/services.js';
import type { RowHandler, Step } from '../../../sdk/index.js';
import { contextData, runServices } from './run-services.js';

export const javaDifferences = ['`==` compares two strings, or two boxed numbers, by value.'];

/** For expressions that reach outside, through `System` or a file, and so need to know their step. */
export function inContext(step: Step, handle: RowHandler): { row: RowHandler } {
  const context = new Context(contextData(step), directCaller(runServices(step)));
  step.onClose(() => context.close());
  return {
    row(row) {
      running.context = context;
      return handle(row);
    },
  };
}
