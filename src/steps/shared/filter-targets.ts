import type { StepCopy } from '../../engine/step-copy.js';
import { stepNamed } from '../../model/transformation.js';

export interface FilterTargets {
  trueTarget: string;
  falseTarget: string;
}

/** Spoon can leave the name of a deleted step in a filter, and Kettle reads that as no target. */
export function existingTargets({ settings, step }: { settings: FilterTargets; step: StepCopy }): FilterTargets {
  const existing = (name: string): string => (stepNamed(step.run.definition, name) ? name : '');
  return { trueTarget: existing(settings.trueTarget), falseTarget: existing(settings.falseTarget) };
}
