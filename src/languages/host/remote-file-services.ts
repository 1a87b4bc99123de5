import type { LocalStats } from '../../io/local-files.js';

/** What users' code can do with a file that is on a server or in an archive. */
export interface RemoteFileServices {
  remoteStats(name: string): Promise<LocalStats | undefined>;
  /** The names of all that is in a folder. */
  remoteChildren(name: string): Promise<string[]>;
  /** The path of a copy of the file, which lasts until the run ends. */
  localCopy(name: string): Promise<string>;
  /** It does nothing in a preview. A copy or move makes the folder of `target`. */
  changeRemote(change: 'makeFolder' | 'remove' | 'copy' | 'move', name: string, target?: string): Promise<void>;
}

/** The functions and classes through which code can reach such a file. */
export const remoteFileNames = [
  ...['KettleVFS', 'getFile', 'fileExists', 'isFile', 'isFolder', 'getFileSize', 'getLastModifiedTime'],
  ...['getShortFilename', 'getFileExtension', 'getParentFoldername', 'loadFileContent'],
  ...['createFolder', 'deleteFile', 'copyFile', 'moveFile'],
];
