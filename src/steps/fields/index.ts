import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  Calculator: () => import('./calculator.js'),
  Constant: () => import('./constant.js'),
  FilterRows: () => import('./filter-rows.js'),
  IfNull: () => import('./if-null.js'),
  Sequence: () => import('./sequence.js'),
  StringOperations: () => import('./string-operations.js'),
} satisfies Registry<StepDefinition>;
