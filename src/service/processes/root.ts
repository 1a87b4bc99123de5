import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';

export class OutsideRootError extends Error {}

/** A path that may not exist, with the links in the part that does followed. */
const realPath = (file: string): string =>
  existsSync(file) || file === path.dirname(file)
    ? realpathSync(file)
    : path.join(realPath(path.dirname(file)), path.basename(file));

/** The absolute path of a name, which must lead to a place under `root`, links followed. */
export function underRoot(root: string, name: string): string {
  const file = path.resolve(root, name);
  const way = path.relative(realpathSync(root), realPath(file));
  if (way.split(path.sep)[0] === '..' || path.isAbsolute(way))
    throw new OutsideRootError(`${name} is outside the root folder.`);
  return file;
}
