import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  Formula: () => import('./formula.js'),
  ScriptValue: () => import('./javascript.js'),
  ScriptValueMod: () => import('./javascript.js'),
} satisfies Registry<StepDefinition>;
