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

/** Takes all rights from others, if the file or folder is ours and its file system has such rights. */
function restrict(file: string): void {
  attempt(() => {
    const stats = localStats(file);
    if (!stats) return;
    const isOurs = stats.owner === process.geteuid?.() && (stats.isFile || stats.isFolder);
    if (isOurs && stats.mode & 0o077) setLocalMode(file, stats.mode & 0o700);
  });
}

/** Makes an SQLite file, or restricts the one that is there. SQLite gives new journals the rights of their file. */
export function makePrivate(file: string): void {
  const folder = path.dirname(file);
  makeLocalFolder(folder, { mode: 0o700 });
  // A file that is there must not be opened, since closing it would drop this process's locks on it.
  attempt(() => createPrivateFile(file));
  for (const ending of ['', '-journal', '-wal', '-shm']) restrict(file + ending);
  if (path.basename(folder) === OWN_FOLDER) restrict(folder);
}

/** Restricts the locks that an earlier version left beside a history. A folder that holds other files stays as it is. */
export function restrictLocks(history: string): void {
  const folder = locksBeside(history);
  if (path.basename(path.dirname(history)) === OWN_FOLDER) restrict(path.dirname(history));
  if (!existsLocally(folder)) return;
  const names = attempt(() => listLocalFolder(folder).map(({ name }) => name)) ?? [];
  const locks = names.filter((name) => LOCK_FILE.test(name));
  for (const name of locks) restrict(path.join(folder, name));
  if (locks.length === names.length) restrict(folder);
}
