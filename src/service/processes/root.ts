import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { isRemote } from '../../io/file-system/remote-names.js';
import { attempt } from '../../values/errors.js';

export class OutsideRootError extends Error {}

/** Resolves the symbolic links in a path, also one to a file that is yet to be written. */
function realPath(file: string): string {
  if (existsSync(file) || file === path.dirname(file)) return realpathSync(file);
  const folder = realPath(path.dirname(file));
  if (!attempt(() => lstatSync(file).isSymbolicLink())) return path.join(folder, path.basename(file));
  // This throws for links that lead to each other.
  statSync(file, { throwIfNoEntry: false });
  return realPath(path.resolve(folder, readlinkSync(file)));
}

/** Returns the absolute path of a name. Throws unless it is under `root` once symbolic links are resolved. */
export function underRoot(root: string, name: string): string {
  const file = path.resolve(root, name);
  const way = path.relative(realpathSync(root), realPath(file));
  if (isRemote(name) || way.split(path.sep)[0] === '..' || path.isAbsolute(way))
    throw new OutsideRootError(`${name} is outside the root folder.`);
  return file;
}
