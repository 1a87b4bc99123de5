import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isRemote } from '../../io/file-system/remote-names.js';

export class OutsideRootError extends Error {}

/** Resolves the symbolic links in the part of a path that exists. */
const realPath = (file: string): string =>
  existsSync(file) || file === path.dirname(file)
    ? realpathSync(file)
    : path.join(realPath(path.dirname(file)), path.basename(file));

/** Returns the absolute path of a name. Throws unless it is under `root` once symbolic links are resolved. */
export function underRoot(root: string, name: string): string {
  const file = path.resolve(root, name);
  const way = path.relative(realpathSync(root), realPath(file));
  if (isRemote(name) || way.split(path.sep)[0] === '..' || path.isAbsolute(way))
    throw new OutsideRootError(`${name} is outside the root folder.`);
  return file;
}
