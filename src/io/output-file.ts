// Temporary: callers are moving to the new paths.
export { OutputFile, requireFolderOf as requireFolder } from './file-system/local/output-file.js';
export type { OutputOptions as OutputFileOptions } from './file-system/provider.js';
export { isDevice as isStream } from './file-system/names.js';
export { writeLocalFile as writeWhole } from './local-files.js';
