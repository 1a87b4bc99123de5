// Temporary: callers are moving to the new paths.
import { files } from './input-file.js';
export * from './file-system/listing.js';
export const folderContents = files.list.bind(files);
export const listFiles = files.listFiles.bind(files);
