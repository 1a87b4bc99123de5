import { importOptional } from '../../../io/optional-packages.js';
import { mimePackages } from './mailbox-settings.js';
import type * as Search from './search.js';

export const loadSearch = (): Promise<typeof Search> => importOptional(mimePackages, () => import('./search.js'));
