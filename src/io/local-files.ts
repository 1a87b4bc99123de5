// Synchronous access to what is local by nature: settings, certificates, temporary folders, and the files of users' scripts.
// The files that steps and entries read and write go through `FileSystem`. Every path here is a local one, taken as it is.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../values/errors.js';
import { OutputFile } from './file-system/local/output-file.js';
import type { OutputOptions } from './file-system/provider.js';
import { cleanUpAtExit } from './process/clean-up.js';
import { temporaryFolder } from './process/temporary.js';
import { newChunk, type ByteRange } from './streams/chunks.js';
import { tuning } from './tuning.js';

export interface LocalStats {
  /** Whether it is a regular file. */
  isFile: boolean;
  isFolder: boolean;
  isPipe: boolean;
  size: number;
  /** In whole epoch milliseconds. */
  modified: number;
  mode: number;
  /** The id of the user who owns it. */
  owner: number;
}

/** Describes what a path leads to. Gives undefined if it is missing or cannot be reached. */
export function localStats(file: string): LocalStats | undefined {
  const stats = attempt(() => fs.statSync(file, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  return {
    isFile: stats.isFile(),
    isFolder: stats.isDirectory(),
    isPipe: stats.isFIFO(),
    size: stats.size,
    modified: Math.floor(stats.mtimeMs),
    mode: stats.mode,
    owner: stats.uid,
  };
}

export const existsLocally = (file: string): boolean => fs.existsSync(file);

export function canAccessLocal(file: string, access: 'read' | 'write'): boolean {
  try {
    fs.accessSync(file, access === 'read' ? fs.constants.R_OK : fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** The path with every symbolic link followed. Throws if the file is missing. */
export const realLocalPath = (file: string): string => fs.realpathSync(file);

export const readLocalFile = (file: string): Buffer => fs.readFileSync(file);

/** A file's bytes, or a range of them, a chunk at a time. */
export function* localFileChunks(file: string, range?: ByteRange): Generator<Buffer> {
  const descriptor = fs.openSync(file, 'r');
  const { chunkBytes } = tuning;
  let position = range?.start ?? 0;
  try {
    for (;;) {
      const size = range ? Math.min(chunkBytes, range.end - position) : chunkBytes;
      // A device cannot be read at a position, so only a range gives one.
      const from = range ? position : null;
      const chunk = newChunk(size, (memory, offset) => fs.readSync(descriptor, memory, offset, size, from));
      if (!chunk.length) return;
      position += chunk.length;
      yield chunk;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Writes a file, which appears whole or not at all. A string is written as UTF-8. */
export function writeLocalFile(
  file: string,
  content: Uint8Array | string,
  options?: Pick<OutputOptions, 'append' | 'createFolder'>,
): void {
  const output = new OutputFile(file, options);
  try {
    output.write(typeof content === 'string' ? Buffer.from(content) : content);
    output.commit();
  } finally {
    output.discard();
  }
}

export interface LocalFolderItem {
  name: string;
  /** Both are false for a symbolic link. */
  isFile: boolean;
  isFolder: boolean;
}

/** All that is in a folder, in the order that the system gives. */
export function listLocalFolder(folder: string): LocalFolderItem[] {
  const items = fs.readdirSync(folder, { withFileTypes: true });
  return items.map((item) => ({ name: item.name, isFile: item.isFile(), isFolder: item.isDirectory() }));
}

/** The given files, and those under the given folders whose names match, in order. Hidden folders and node_modules are left out. */
export function findLocalFiles(paths: readonly string[], pattern: RegExp): string[] {
  const under = (folder: string): string[] =>
    listLocalFolder(folder)
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .flatMap(({ name, isFolder }) => {
        const file = path.join(folder, name);
        if (isFolder) return name.startsWith('.') || name === 'node_modules' ? [] : under(file);
        return pattern.test(name) ? [file] : [];
      });
  const found = paths.flatMap((given) => {
    const stats = localStats(given);
    if (!stats) throw new Error(`There is no file or folder ${given}.`);
    return stats.isFolder ? under(path.resolve(given)) : [path.resolve(given)];
  });
  return [...new Set(found)];
}

/** Makes a folder, and by default any missing folders above it. */
export function makeLocalFolder(folder: string, { recursive = true, mode = 0o777 } = {}): void {
  fs.mkdirSync(folder, { recursive, mode });
}

/** Makes a private folder, which lasts until `cleanUpNow` is called with it or the process ends. */
export function newTemporaryFolder(prefix: string, parent = temporaryFolder()): string {
  const folder = fs.mkdtempSync(path.resolve(parent, prefix));
  cleanUpAtExit(folder);
  return folder;
}

export function renameLocalFile(file: string, target: string): void {
  fs.renameSync(file, target);
}

export function setLocalMode(file: string, mode: number): void {
  fs.chmodSync(file, mode);
}
