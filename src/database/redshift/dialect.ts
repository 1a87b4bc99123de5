import type { Dialect } from '../dialect.js';
import postgresql from '../postgresql/index.js';
import redshift from './index.js';

/** The dialect of a connection whose type is Redshift, which is known before the server has answered. */
export default { ...postgresql, ...redshift.overrides } satisfies Dialect;
