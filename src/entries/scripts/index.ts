import type { Registry } from '../../engine/catalog.js';
import type { EntryDefinition } from '../../engine/define-entry.js';

export default { EVAL: () => import('./javascript.js') } satisfies Registry<EntryDefinition>;
