import type { Registry } from '../../engine/catalog.js';
import type { EntryDefinition } from '../../engine/define-entry.js';

export default {
  SPECIAL: () => import('./special.js'),
  SUCCESS: () => import('./success.js'),
} satisfies Registry<EntryDefinition>;
