import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  CombinationLookup: () => import('./combination-lookup.js'),
  DBJoin: () => import('./db-join.js'),
  DBLookup: () => import('./db-lookup.js'),
  Delete: () => import('./delete.js'),
  DimensionLookup: () => import('./dimension-lookup.js'),
  ExecSQL: () => import('./exec-sql.js'),
  InsertUpdate: () => import('./insert-update.js'),
  SynchronizeAfterMerge: () => import('./synchronize-after-merge.js'),
  TableInput: () => import('./table-input.js'),
  TableOutput: () => import('./table-output.js'),
  Update: () => import('./update.js'),
} satisfies Registry<StepDefinition>;
