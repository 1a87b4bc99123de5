// Temporary: callers are moving to the new paths.
import fs from 'node:fs';
import { FileSystem } from './file-system/file-system.js';
import type { InputFile } from './file-system/input-file.js';
import { canAccessLocal } from './local-files.js';
export * from './file-system/input-file.js';
export { archiveOf } from './file-system/archive-provider.js';
export { describe as localFile } from './file-system/local/local-provider.js';
export const files = new FileSystem();
export const inputFile = (name: string): Promise<InputFile> => files.find(name);
export const isAccessible = (file: InputFile, mode = fs.constants.R_OK): boolean =>
  canAccessLocal((file.archive ?? file).path, mode === fs.constants.R_OK ? 'read' : 'write');
export const rootUrlOf = (file: InputFile): string => file.rootUrl;
