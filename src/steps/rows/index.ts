import type { Registry } from '../../engine/catalog.js';
import type { StepDefinition } from '../../engine/define-step.js';

export default {
  Abort: () => import('./abort.js'),
  Append: () => import('./append.js'),
  DetectLastRow: () => import('./detect-last-row.js'),
  GroupBy: () => import('./group-by.js'),
  MemoryGroupBy: () => import('./memory-group-by.js'),
  MergeJoin: () => import('./merge-join.js'),
  MergeRows: () => import('./merge-rows.js'),
  SortRows: () => import('./sort-rows.js'),
  StreamLookup: () => import('./stream-lookup.js'),
  UniqueRowsByHashSet: () => import('./unique-rows-by-hash-set.js'),
  Unique: () => import('./unique.js'),
} satisfies Registry<StepDefinition>;
