import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { KETTLE_FILE } from '../../document/file-names.js';
import { findLocalFiles, localStats, readLocalFile } from '../../io/local-files.js';

/** The content of some files, by their paths with forward slashes. */
export type Version = Map<string, Buffer>;

/** A file that is named by itself has this path, so that it is compared with the other side's whatever that is called. */
export const ONLY_FILE = '';

function git(args: string[], cwd: string, input = ''): Buffer {
  return execFileSync('git', args, { cwd, input, maxBuffer: Infinity, stdio: 'pipe' });
}

function onDisk(place: string): Version {
  const isFolder = localStats(place)?.isFolder;
  const nameOf = (file: string): string =>
    isFolder ? path.relative(place, file).replaceAll(path.sep, '/') : ONLY_FILE;
  return new Map(findLocalFiles([place], KETTLE_FILE).map((file) => [nameOf(file), readLocalFile(file)]));
}

/** A file or folder as it was in a revision. It is empty if the revision does not have it. */
function inRevision(revision: string, place: string): Version {
  const isFile = KETTLE_FILE.test(place) && !localStats(place)?.isFolder;
  let folder = path.resolve(isFile ? path.dirname(place) : place);
  while (!localStats(folder) && folder !== path.dirname(folder)) folder = path.dirname(folder);
  const inside = path.relative(folder, place).replaceAll(path.sep, '/');
  let listing: string;
  try {
    listing = git(
      ['--literal-pathspecs', 'ls-tree', '-r', '-z', '--end-of-options', revision, '--', inside || '.'],
      folder,
    ).toString();
  } catch (cause) {
    throw new Error(`There is no file, folder or git revision "${revision}".`, { cause });
  }
  const blobs = [...listing.matchAll(/100\d+ blob (\w+)\t([^\0]+)/g)].filter(([, , name]) => KETTLE_FILE.test(name));

  // Each blob comes after a line that ends with its size, and is followed by a line feed.
  const output = git(['cat-file', '--batch'], folder, blobs.map(([, id]) => `${id}\n`).join(''));
  const version: Version = new Map();
  let at = 0;
  for (const [, , name] of blobs) {
    const start = output.indexOf('\n', at) + 1;
    const end = start + Number(output.toString('latin1', at, start).split(' ')[2]);
    version.set(isFile ? ONLY_FILE : path.posix.relative(inside, name), output.subarray(start, end));
    at = end + 1;
  }
  return version;
}

/** Reads a file, a folder, `REVISION:PATH`, or a revision of what the `other` side names. */
export function versionOf(side: string, other: string): Version {
  if (localStats(side)) return onDisk(side);
  const [revision, place] = side.split(/:(.*)/s);
  if (KETTLE_FILE.test(revision)) throw new Error(`There is no file ${side}.`);
  return inRevision(revision, place || (localStats(other) ? other : other.split(/:(.*)/s)[1] || '.'));
}
