// Temporary: callers are moving to the new paths.
export * from './text/text-source.js';
export { ChunkError as PieceError } from './text/text-source.js';
