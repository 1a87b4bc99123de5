import type { Sink } from '../streams/sink.js';
import type { InputFile } from './input-file.js';

/** The next content of a file. It has another name until it is published, so readers never see half of it. */
export interface Draft {
  /** The path of the file that it will become. */
  readonly name: string;
  publish(): void | Promise<void>;
  /** Does nothing once the draft has been published. */
  discard(): void;
}

export interface OutputOptions {
  /** Adds to the end of the file, with no draft. */
  append?: boolean;
  /** Makes the file's folder if it is missing. Otherwise a missing folder is an error. */
  createFolder?: boolean;
  /** Receives the draft at `commit`, to publish it later. */
  hold?: (draft: Draft) => void;
  /** Ends a wait, such as for the reader of a pipe. */
  signal?: AbortSignal;
}

/** An open output file. */
export interface FileSink extends Sink {
  /** Whether the bytes that are written now will be the first in the file. */
  readonly startsEmpty: boolean;
  /** Whether there was no such file. Of several that open one file to append, this is true for at most one. */
  readonly wasMissing: boolean;
}

/** The files of one URL scheme. Every path that it is given has come from its `resolve`, `stat` or `list`. */
export interface Provider {
  /** The full path for a name of this scheme, which has forward slashes. */
  resolve(name: string): string;
  /** Describes a file or folder, also one that is missing. The result can read the file, whole or by range. */
  stat(path: string): Promise<InputFile>;
  /** A scheme leaves this out unless it can answer faster than `stat` does. */
  exists?(path: string): Promise<boolean>;
  /** The files and folders in a folder, in any order. Drafts are left out. */
  list(folder: InputFile, includesSubfolders: boolean): Promise<InputFile[]>;
  isEmptyFolder(path: string): Promise<boolean>;
  canAccess(file: InputFile, access: 'read' | 'write'): Promise<boolean>;
  /** Opens a draft that `commit` publishes, or opens the file itself to append to it. */
  openOutput(path: string, options: OutputOptions): Promise<FileSink>;
  /** Makes a folder and any missing folders above it. */
  makeFolder(path: string): Promise<void>;
  /** Removes a file or a link. */
  remove(path: string): Promise<void>;
  /** Removes an empty folder. With `recursive`, it removes all that is in the folder too, and a missing one is no error. */
  removeFolder(path: string, recursive: boolean): Promise<void>;
  /** Replaces any file at `target`. Gives false if the file can get there only by being copied. */
  rename(path: string, target: string): Promise<boolean>;
  setModified(path: string, time: number): Promise<void>;
  /** The path with every symbolic link followed. A scheme that has no links leaves this out, and `isLink` too. */
  realPath?(path: string): Promise<string>;
  isLink?(path: string): Promise<boolean>;
  /** Makes sure that a written file outlasts a crash. A scheme in which it always does leaves this out. */
  flush?(path: string): Promise<void>;
}
