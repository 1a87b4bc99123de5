import type { Chunks } from '../streams/chunks.js';

export type WriteChunk = (chunk: Buffer) => void | Promise<void>;

export interface FileFacts {
  kind: 'file' | 'folder';
  size: number;
  modified: number;
  /** Whether it is a symbolic link. The other facts are those of what the link leads to. */
  isLink?: boolean;
}

/** A session with a file server. Names are relative to the folder that it is in. */
export interface RemoteFolder {
  /** Whether the connection has been closed or lost. */
  readonly isClosed: boolean;
  enter(folder: string): Promise<void>;
  hasFolder(folder: string): Promise<boolean>;
  /** Makes a folder and any missing folders above it. */
  makeFolder(folder: string): Promise<void>;
  /** The names of the files, as the server gives them. */
  list(): Promise<string[]>;
  /** Gives undefined for a file that is missing. */
  stat(name: string): Promise<FileFacts | undefined>;
  /** The files and folders in a folder. */
  entries(folder: string): Promise<(FileFacts & { name: string })[]>;
  /** The absolute path, with symbolic links followed if the protocol can do that. */
  realPath(name: string): Promise<string>;
  /** Resolves only once the server has confirmed the whole transfer, as `upload` does. */
  download(name: string, write: WriteChunk, range?: { start: number; end?: number }): Promise<void>;
  upload(name: string, chunks: Chunks): Promise<void>;
  /** Adds to a file, which has `size` bytes. A missing one is made. */
  append(name: string, chunks: Chunks, size: number): Promise<void>;
  setModified(name: string, time: number): Promise<void>;
  /** The folder must be empty. */
  removeFolder(folder: string): Promise<void>;
  remove(name: string): Promise<void>;
  rename(name: string, target: string): Promise<void>;
  /** Renames onto an existing file and keeps that file's permissions. A protocol that cannot do so leaves this out. */
  replace?(name: string, target: string): Promise<void>;
  close(): void;
}

/** Gives back a name that came from outside. Throws if it could lead out of the folder that it is used in. */
export function plainName(name: string): string {
  if (/^\.{0,2}$|[/\\\0]/.test(name) || (process.platform === 'win32' && name.includes(':')))
    throw new Error(`${JSON.stringify(name)} is not a plain file name, so it is left alone.`);
  return name;
}

export async function requireRemoteFolder(remote: RemoteFolder, folder: string, creates: boolean): Promise<void> {
  if (await remote.hasFolder(folder)) return;
  if (!creates) throw new Error(`The server has no folder ${folder}.`);
  await remote.makeFolder(folder);
}

/** Does `work` in a folder of a server, and then closes the session. */
export async function inRemoteFolder<T>(
  session: Promise<RemoteFolder>,
  { folder, createsFolder = false }: { folder: string; createsFolder?: boolean },
  work: (remote: RemoteFolder) => Promise<T>,
): Promise<T> {
  const remote = await session;
  try {
    if (folder) {
      await requireRemoteFolder(remote, folder, createsFolder);
      await remote.enter(folder);
    }
    return await work(remote);
  } finally {
    remote.close();
  }
}
