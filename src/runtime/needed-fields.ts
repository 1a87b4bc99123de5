import type { Layout } from '../values/layout.js';
import type { NeededFields } from '../sdk/define-step.js';
import type { StepCopy } from './step-copy.js';

/** For each field that a step puts out, whether no later step looks at its value. */
export function unneededFields(step: StepCopy, output: Layout): boolean[] {
  const needed = neededAfter(step, new Map())?.map(stem);
  return output.names.map((name) => needed !== undefined && !needed.includes(stem(name)));
}

/** A join numbers the names that its streams share, so `id_1` may be an `id`. */
const stem = (name: string): string => name.toLowerCase().replace(/(_\d+)+$/, '');

function neededAfter(step: StepCopy, known: Map<StepCopy, NeededFields>): NeededFields {
  if (step.isWatched || step.routes.some(({ partitioning }) => partitioning)) return undefined;
  const lists = step.routes.flatMap(({ hops }) => hops.map(({ to }) => neededBy(to, known)));
  return lists.every((names) => names !== undefined) ? [...new Set(lists.flat())] : undefined;
}

function neededBy(step: StepCopy, known: Map<StepCopy, NeededFields>): NeededFields {
  // Streams that merge are matched by position, whatever their names.
  const merges = new Set(step.input.hops.map(({ from }) => from.name)).size > 1;
  if (!step.definition.needs || step.hasErrorHop || merges) return undefined;
  if (!known.has(step))
    known.set(step, undefined).set(step, step.definition.needs(step.settings, neededAfter(step, known)));
  return known.get(step);
}
