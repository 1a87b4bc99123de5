// Temporary: callers are moving to the new paths.
export { confinePaths, fileUrl, isWindowsPath } from './file-system/names.js';
export { resolveLocalPath as resolvePath } from './file-system/file-system.js';
