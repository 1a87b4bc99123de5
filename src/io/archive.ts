// Temporary: callers are moving to the new paths.
export * from './streams/archive.js';
export type { Chunks } from './streams/chunks.js';
