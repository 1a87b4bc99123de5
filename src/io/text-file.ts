// Temporary: callers are moving to the new paths.
export * from './text/text-file.js';
