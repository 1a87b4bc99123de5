import { isFieldNeeded, type Crossing, type Surroundings } from '../../planner/field-use.js';
import type { StepCopy } from '../step-copy.js';

const passageOf = (mapping: StepCopy | undefined, next: StepCopy | undefined): Crossing | undefined =>
  mapping?.passage && next && { next: next.planned, renames: mapping.passage.renames };

/** A reader that runs a query for each row asks this for each of them. */
const unneededByStep = new WeakMap<StepCopy, boolean[]>();

/** For each field that a step puts out, whether no later step looks at its value. */
export function unneededFields(step: StepCopy): boolean[] {
  const known = unneededByStep.get(step);
  if (known || !step.outputLayout) return known ?? [];
  const { whole } = step.run;
  const copies = new Map([whole, ...whole.parts].flatMap(({ steps }) => steps.map((each) => [each.planned, each])));
  const surroundings: Surroundings = {
    isWatched: (planned) => copies.get(planned)?.isWatched ?? false,
    passageInto: (planned) => passageOf(copies.get(planned), copies.get(planned)?.partEntry),
    passageOutOf: (planned) => passageOf(copies.get(planned)?.returnsTo, copies.get(planned)?.returnsTo),
  };
  const unneeded = step.outputLayout.names.map((name) => !isFieldNeeded(step.planned, name, surroundings));
  unneededByStep.set(step, unneeded);
  return unneeded;
}
