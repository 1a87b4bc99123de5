// A history holds logs and parameters, so only its owner may read it.
import path from 'node:path';
import {
  createPrivateFile,
  existsLocally,
  listLocalFolder,
  localStats,
  makeLocalFolder,
  setLocalMode,
} from '../../io/local-files.js';
import { attempt } from '../../values/errors.js';

export const OWN_FOLDER = '.samovar';
const LOCK_FILE = /^\d+\.lock(-journal)?$/;

export const locksBeside = (history: string): string => path.join(path.dirname(history), 'locks');

/** Removes all permissions of other users, if we own the file or folder and its file system has permissions. */
function restrict(file: string): void {
  attempt(() => {
    const stats = localStats(file);
    if (!stats) return;
    const isOurs = stats.owner === process.geteuid?.() && (stats.isFile || stats.isFolder);
    if (isOurs && stats.mode & 0o077) setLocalMode(file, stats.mode & 0o700);
  });
}

/** Creates a private SQLite file, or restricts an existing one. SQLite gives new journals the file's permissions. */
export function makePrivate(file: string): void {
  const folder = path.dirname(file);
  makeLocalFolder(folder, { mode: 0o700 });
  // An existing file must not be opened, because closing it would release this process's locks on it.
  attempt(() => createPrivateFile(file));
  for (const ending of ['', '-journal', '-wal', '-shm']) restrict(file + ending);
  if (path.basename(folder) === OWN_FOLDER) restrict(folder);
}

/** Restricts the lock files that an earlier version left beside a history. A folder with other files is unchanged. */
export function restrictLocks(history: string): void {
  const folder = locksBeside(history);
  if (path.basename(path.dirname(history)) === OWN_FOLDER) restrict(path.dirname(history));
  if (!existsLocally(folder)) return;
  const names = attempt(() => listLocalFolder(folder).map(({ name }) => name)) ?? [];
  const locks = names.filter((name) => LOCK_FILE.test(name));
  for (const name of locks) restrict(path.join(folder, name));
  if (locks.length === names.length) restrict(folder);
}
