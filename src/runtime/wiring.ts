import type { PlannedHop, PlannedStep } from '../planner/planned-step.js';
import { Hop } from './hop.js';
import { StepCopy, type StepHost } from './step-copy.js';

/** Makes a running copy for each step of a plan, and a queue for each of its hops. */
export function wireSteps(run: StepHost, plan: readonly PlannedStep[]): StepCopy[] {
  const copies = new Map(plan.map((planned) => [planned, new StepCopy(run, planned)]));
  const hops = new Map<PlannedHop, Hop<StepCopy>>();
  for (const [{ inputHops }, reader] of copies) {
    for (const planned of inputHops) {
      const hop = new Hop(copies.get(planned.from) as StepCopy, reader, run.definition.rowSetSize);
      hops.set(planned, hop);
      reader.inputHops.push(hop);
    }
  }

  const hopFor = (planned: PlannedHop): Hop<StepCopy> => hops.get(planned) as Hop<StepCopy>;
  for (const [{ routes }, writer] of copies) {
    for (const { target, hops: planned, partitioning, isErrorHop } of routes)
      writer.output.routes.push({ target, hops: planned.map(hopFor), partitioning, isErrorHop });
  }
  return [...copies.values()];
}
