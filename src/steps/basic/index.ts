import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  DataGrid: () => import('./data-grid.js'),
  Dummy: () => import('./dummy.js'),
  GetVariable: () => import('./get-variable.js'),
  RowGenerator: () => import('./row-generator.js'),
  SelectValues: () => import('./select-values.js'),
} satisfies Registry<StepDefinition>;
