import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  FilesFromResult: () => import('./files-from-result.js'),
  FilesToResult: () => import('./files-to-result.js'),
  RowsFromResult: () => import('./rows-from-result.js'),
  RowsToResult: () => import('./rows-to-result.js'),
  SetVariable: () => import('./set-variable.js'),
} satisfies Registry<StepDefinition>;
