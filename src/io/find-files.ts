// Temporary: callers are moving to the new paths.
export { findLocalFiles as findFiles } from './local-files.js';
