// Lets code that cannot wait, such as a library's parser, read a file of any scheme. When it meets one that is not
// local, it is stopped. The file is then copied, and the code runs again.
import { archiveOf } from './archive-provider.js';
import { resolveLocalPath, type FileSystem } from './file-system.js';
import type { LocalCopy } from './local-copies.js';
import { mappedPath, normalizeName } from './names.js';
import { isRemote } from './remote-names.js';

interface Fetching {
  /** Undefined stands for a file that is missing. */
  copies: Map<string, LocalCopy | undefined>;
  wanted?: string;
}

let current: Fetching | undefined;

/** Whether a name leads to a server or into an archive. */
export const needsCopy = (name: string): boolean =>
  archiveOf(name) !== undefined || (isRemote(name) && mappedPath(normalizeName(name)) === undefined);

/** The local path from which to read a file. For a missing file, there is nothing at that path. */
export function readablePath(name: string): string {
  if (!current || !needsCopy(name)) return resolveLocalPath(name);
  if (current.copies.has(name)) return current.copies.get(name)?.path ?? name;
  current.wanted ??= name;
  throw new Error(`${name} has not been fetched yet.`);
}

/** Does `work`, in which `readablePath` takes any name. It may be started several times, and must allow for that. */
export async function fetchingFiles<T>(files: FileSystem, work: () => T): Promise<T> {
  const copies: Fetching['copies'] = new Map();
  try {
    for (;;) {
      const fetching: Fetching = (current = { copies });
      try {
        const result = work();
        if (fetching.wanted === undefined) return result;
      } catch (error) {
        if (fetching.wanted === undefined) throw error;
      } finally {
        current = undefined;
      }
      const file = await files.find(fetching.wanted);
      const { localCopyOf } = await import('./local-copies.js');
      copies.set(fetching.wanted, file.kind === 'missing' ? undefined : await localCopyOf(file));
    }
  } finally {
    for (const copy of copies.values()) copy?.remove();
  }
}
