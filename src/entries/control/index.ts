import type { Registry } from '../../engine/catalog.js';
import type { EntryDefinition } from '../../engine/define-entry.js';

export default {
  ABORT: () => import('./abort.js'),
  JOB: () => import('./job.js'),
  SET_VARIABLES: () => import('./set-variables.js'),
  SPECIAL: () => import('./special.js'),
  SUCCESS: () => import('./success.js'),
  TRANS: () => import('./transformation.js'),
  WRITE_TO_LOG: () => import('./write-to-log.js'),
} satisfies Registry<EntryDefinition>;
