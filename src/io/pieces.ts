// Temporary: callers are moving to the new paths.
export { MAX_RECORD_BYTES, recordChunks as wholePieces } from './streams/chunks.js';
export { localFileChunks as fileChunks } from './local-files.js';
