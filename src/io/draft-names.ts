// Temporary: callers are moving to the new paths.
export * from './file-system/draft-names.js';
