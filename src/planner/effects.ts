import type { StepDefinition } from '../sdk/define-step.js';
import type { Effect } from '../sdk/effects.js';

/** The files in which a source lists its bad lines do not count, nor does a program, which may be run only for its output. */
export const changesData = (type: StepDefinition, effects: readonly Effect[]): boolean =>
  effects.some(
    ({ kind, action }) => action !== 'read' && kind !== 'program' && !(type.kind === 'source' && kind === 'file'),
  );

/** Whether a preview or a recording must leave a step out, since it changes data or runs a program that might. */
export function isWriter(type: StepDefinition, effects: readonly Effect[]): boolean {
  if (type.traits?.includes('captures changes')) return false;
  return changesData(type, effects) || effects.some(({ kind }) => kind === 'program');
}

/** Whether users' code, a program or another server takes part, any of which could repeat a secret in a message. */
export const involvesOthers = (effects: readonly Effect[]): boolean =>
  effects.some(({ kind }) => kind === 'code' || kind === 'program' || kind === 'url');
