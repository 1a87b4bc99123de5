// Temporary: callers are moving to the new paths.
export type { Draft } from './file-system/provider.js';
