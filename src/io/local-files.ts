// Synchronous access to what is local by nature: settings, certificates, temporary folders, and the files of users' scripts.
// The files that steps and entries read and write go through `FileSystem`. Every path here is a local one, taken as it is.
import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../values/errors.js';
import { makeFolders } from './file-system/local/folders.js';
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
  inode: number;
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
    inode: stats.ino,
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
export function* localFileChunks(file: string, range?: ByteRange, expectedBytes = 0): Generator<Buffer> {
  const descriptor = fs.openSync(file, 'r');
  const { chunkBytes } = tuning;
  let position = range?.start ?? 0;
  try {
    for (;;) {
      // Memory for a whole chunk would cost more than reading a small file. The extra byte shows whether it has grown.
      const expected = expectedBytes > 0 && position <= expectedBytes ? expectedBytes - position + 1 : chunkBytes;
      const size = Math.min(chunkBytes, range ? range.end - position : expected);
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
        // A link to a folder is not followed, and is no file either.
        return pattern.test(name) && !localStats(file)?.isFolder ? [file] : [];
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
  if (recursive) makeFolders(folder, mode);
  else fs.mkdirSync(folder, { mode });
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

/** Sets a file's modification time, and keeps its access time. */
export function setLocalModified(file: string, time: number): void {
  fs.utimesSync(file, fs.statSync(file).atime, new Date(time));
}

/** Throws the system's own error for a file that is missing. */
export const localFileSize = (file: string): number => fs.statSync(file).size;

/** Makes an empty file that only its owner can use. Throws if the file exists. */
export function createPrivateFile(file: string): void {
  fs.closeSync(fs.openSync(file, 'wx', 0o600));
}

export function copyLocalFile(file: string, target: string, { replaces = true } = {}): void {
  fs.copyFileSync(file, target, replaces ? 0 : fs.constants.COPYFILE_EXCL);
}

/** Copies a file, or a folder with all that `filter` accepts. It follows links, keeps times and replaces nothing. */
export function copyLocalTree(source: string, target: string, filter: (source: string) => boolean): void {
  fs.cpSync(source, target, { recursive: true, dereference: true, force: false, preserveTimestamps: true, filter });
}

export function removeLocalFile(file: string): void {
  fs.unlinkSync(file);
}

/** Removes a folder, which must be empty. */
export function removeLocalFolder(folder: string): void {
  fs.rmdirSync(folder);
}

/** Writes straight into a file, with no draft, as the file functions of Java do. */
export function writeLocalFileInPlace(
  file: string,
  content: string | NodeJS.ArrayBufferView,
  { append = false } = {},
): void {
  fs.writeFileSync(file, content, { flag: append ? 'a' : 'w' });
}

/** A file that stays open for reading. */
export class LocalReader {
  /** The file's size when it was opened. */
  readonly size: number;
  #descriptor: number | undefined;

  constructor(file: string) {
    this.#descriptor = fs.openSync(file, 'r');
    this.size = fs.fstatSync(this.#descriptor).size;
  }

  /** Gives up to `length` bytes, and none at the end of the file. */
  read(length: number): Buffer {
    if (this.#descriptor === undefined) throw new Error('The file has been closed.');
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, fs.readSync(this.#descriptor, bytes));
  }

  /** Later calls are ignored. */
  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

/** A file that stays open for writing. Each write goes straight into it, with no draft and no buffer. */
export class LocalWriter {
  #descriptor: number | undefined;

  constructor(file: string, { append = false } = {}) {
    this.#descriptor = fs.openSync(file, append ? 'a' : 'w');
  }

  write(content: string | NodeJS.ArrayBufferView): void {
    if (this.#descriptor === undefined) throw new Error('The file has been closed.');
    fs.writeFileSync(this.#descriptor, content);
  }

  /** Later calls are ignored. */
  close(): void {
    if (this.#descriptor !== undefined) fs.closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}
