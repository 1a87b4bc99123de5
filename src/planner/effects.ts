import type { StepDefinition } from '../sdk/define-step.js';
import type { Effect } from '../sdk/effects.js';

/** Whether a step is there to change something. The files in which a source lists its bad lines do not count. */
export const isWriter = (type: StepDefinition, effects: readonly Effect[]): boolean =>
  effects.some(({ kind, action }) => action !== 'read' && !(type.kind === 'source' && kind === 'file'));

/** Whether users' code, a program or another server takes part, any of which could repeat a secret in a message. */
export const involvesOthers = (effects: readonly Effect[]): boolean =>
  effects.some(({ kind }) => kind === 'code' || kind === 'program' || kind === 'url');
