import type { Lookalike } from '../lookalike.js';
import { fork } from '../postgresql/fork.js';

export default { ...fork, overrides: { ...fork.overrides, laterReservedWords: 'ERRORS' } } satisfies Lookalike;
