import { importOptional } from '../../../io/optional-packages.js';
import { packages } from './settings.js';
import type * as Writes from './writes.js';

export const loadWrites = (): Promise<typeof Writes> => importOptional(packages, () => import('./writes.js'));
