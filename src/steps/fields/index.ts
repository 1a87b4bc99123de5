import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  Calculator: () => import('./calculator.js'),
  FilterRows: () => import('./filter-rows.js'),
} satisfies Registry<StepDefinition>;
