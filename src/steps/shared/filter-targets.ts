import type { Step } from '../../sdk/index.js';
import { stepNamed } from '../../document/transformation.js';

export interface FilterTargets {
  trueTarget: string;
  falseTarget: string;
}

/** Spoon can leave the name of a deleted step in a filter, and Kettle reads that as no target. */
export function existingTargets({ settings, step }: { settings: FilterTargets; step: Step }): FilterTargets {
  const existing = (name: string): string => (stepNamed(step.run.definition, name) ? name : '');
  return { trueTarget: existing(settings.trueTarget), falseTarget: existing(settings.falseTarget) };
}
