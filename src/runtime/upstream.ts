import type { StepCopy } from './step-copy.js';

/** The step copies from which hops lead to one, directly or not. The way ends before any that `isClosed`. */
export function stepsBefore(step: StepCopy, isClosed?: (step: StepCopy) => boolean): Set<StepCopy> {
  const found = new Set([step]);
  for (const { inputHops } of found) for (const { from } of inputHops) if (!isClosed?.(from)) found.add(from);
  found.delete(step);
  return found;
}
