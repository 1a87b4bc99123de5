import type { Registry } from '../../engine/catalog.js';
import type { EntryDefinition } from '../../engine/define-entry.js';

export default {
  WRITE_TO_FILE: () => import('./write-to-file.js'),
} satisfies Registry<EntryDefinition>;
