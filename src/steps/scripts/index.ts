import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  Formula: () => import('./formula.js'),
  Janino: () => import('./java-expression.js'),
  JavaFilter: () => import('./java-filter.js'),
  ScriptValue: () => import('./javascript.js'),
  ScriptValueMod: () => import('./javascript.js'),
  UserDefinedJavaClass: () => import('./java-class.js'),
} satisfies Registry<StepDefinition>;
