import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  ExecProcess: () => import('./execute-process.js'),
  FilesFromResult: () => import('./files-from-result.js'),
  FilesToResult: () => import('./files-to-result.js'),
  RecordsFromStream: () => import('./rows-from-result.js'),
  RowsFromResult: () => import('./rows-from-result.js'),
  RowsToResult: () => import('./rows-to-result.js'),
  SetVariable: () => import('./set-variable.js'),
} satisfies Registry<StepDefinition>;
