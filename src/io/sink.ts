// Temporary: callers are moving to the new paths.
import type { FileSink, OutputOptions } from './file-system/provider.js';
import { files } from './input-file.js';
export * from './streams/sink.js';
export type { FileSink };
export const fileSink = (path: string, signal: AbortSignal, options?: OutputOptions): Promise<FileSink> =>
  files.openOutput(path, { ...options, signal });
