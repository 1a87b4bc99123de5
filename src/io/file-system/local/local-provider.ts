/* eslint-disable @typescript-eslint/require-await -- `async` turns what a system call throws into a rejection. */
import fs from 'node:fs';
import path from 'node:path';
import { canAccessLocal, localFileChunks, localStats } from '../../local-files.js';
import { isDraftName } from '../draft-names.js';
import type { InputFile } from '../input-file.js';
import { absolutePath, fileUrl } from '../names.js';
import type { FileSink, OutputOptions, Provider } from '../provider.js';
import { onceNotInUse } from './files-in-use.js';
import { makeFolders } from './folders.js';
import { OutputFile } from './output-file.js';
import { pipeChunks, pipeSink } from './pipes.js';

function describe(absolute: string): InputFile {
  const stats = localStats(absolute);
  const isPipe = stats?.isPipe && process.platform === 'linux';
  const existingKind = stats?.isFolder ? 'folder' : 'file';
  return {
    path: absolute,
    url: fileUrl(absolute),
    rootUrl: fileUrl(path.parse(absolute).root),
    baseName: path.basename(absolute),
    kind: stats ? existingKind : 'missing',
    size: stats?.size ?? 0,
    modified: stats?.modified ?? 0,
    localPath: absolute,
    chunks: () => (isPipe ? pipeChunks(absolute) : localFileChunks(absolute, undefined, stats?.size)),
    range: stats?.isFile ? (range) => localFileChunks(absolute, range) : undefined,
  };
}

function* contentsOf(folder: string, includesSubfolders: boolean, ancestors: string[] = []): Generator<InputFile> {
  const real = fs.realpathSync(folder);
  // Following a link to a folder above this one would never end.
  if (ancestors.includes(real)) return;
  for (const name of fs.readdirSync(folder)) {
    if (isDraftName(name)) continue;
    const file = describe(path.join(folder, name));
    if (file.kind !== 'missing') yield file;
    if (includesSubfolders && file.kind === 'folder' && canAccessLocal(file.path, 'read'))
      yield* contentsOf(file.path, true, [...ancestors, real]);
  }
}

function flushToDisk(name: string, flags: string): void {
  const descriptor = fs.openSync(name, flags);
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The files on this machine. Its system calls are synchronous, since a trip through Node's thread pool takes longer than most of them. */
export class LocalProvider implements Provider {
  resolve(name: string): string {
    return absolutePath(name);
  }

  async stat(absolute: string): Promise<InputFile> {
    return describe(absolute);
  }

  async exists(absolute: string): Promise<boolean> {
    return fs.existsSync(absolute);
  }

  async list(folder: InputFile, includesSubfolders: boolean): Promise<InputFile[]> {
    return [...contentsOf(folder.path, includesSubfolders)];
  }

  async isEmptyFolder(folder: string): Promise<boolean> {
    return fs.readdirSync(folder).length === 0;
  }

  async canAccess(file: InputFile, access: 'read' | 'write'): Promise<boolean> {
    return canAccessLocal(file.path, access);
  }

  async openOutput(file: string, options: OutputOptions): Promise<FileSink> {
    const existing = fs.statSync(file, { throwIfNoEntry: false });
    return existing?.isFIFO() ? pipeSink(file, options.signal) : new OutputFile(file, options, existing);
  }

  async makeFolder(folder: string): Promise<void> {
    makeFolders(folder);
  }

  async remove(file: string): Promise<void> {
    fs.unlinkSync(file);
  }

  async removeFolder(folder: string, recursive: boolean): Promise<void> {
    // A large tree takes long, and must not hold up signals.
    if (recursive) await fs.promises.rm(folder, { recursive: true, force: true });
    else fs.rmdirSync(folder);
  }

  async rename(file: string, target: string): Promise<boolean> {
    try {
      // Check files locked renames a file to its own name, and wants to know at once.
      if (file === target) fs.renameSync(file, target);
      else onceNotInUse(() => fs.renameSync(file, target));
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EXDEV') return false;
      throw error;
    }
  }

  async setModified(file: string, time: number): Promise<void> {
    fs.utimesSync(file, new Date(time), new Date(time));
  }

  async realPath(file: string): Promise<string> {
    return fs.realpathSync(file);
  }

  async isLink(file: string): Promise<boolean> {
    return fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  }

  async flush(file: string): Promise<void> {
    flushToDisk(file, 'r+');
    // The file's name is a part of its folder.
    if (process.platform !== 'win32') flushToDisk(path.dirname(file), 'r');
  }
}
