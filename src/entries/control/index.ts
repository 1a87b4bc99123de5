import type { Registry } from '../../engine/catalog.js';
import type { EntryDefinition } from '../../engine/define-entry.js';

export default {
  ABORT: () => import('./abort.js'),
  CONNECTED_TO_REPOSITORY: () => import('./connected-to-repository.js'),
  DELAY: () => import('./delay.js'),
  JOB: () => import('./job.js'),
  MSGBOX_INFO: () => import('./message-box.js'),
  SET_VARIABLES: () => import('./set-variables.js'),
  SHELL: () => import('./shell.js'),
  SIMPLE_EVAL: () => import('./simple-evaluation.js'),
  SPECIAL: () => import('./special.js'),
  SUCCESS: () => import('./success.js'),
  TRANS: () => import('./transformation.js'),
  WRITE_TO_LOG: () => import('./write-to-log.js'),
} satisfies Registry<EntryDefinition>;
