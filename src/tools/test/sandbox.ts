import { tmpdir } from 'node:os';
import path from 'node:path';
import {
  copyLocalTree,
  existsLocally,
  makeLocalFolder,
  newTemporaryFolder,
  realLocalPath,
  writeLocalFileInPlace,
} from '../../io/local-files.js';
import { cleanUpNow } from '../../io/process/clean-up.js';

export const isWithin = (file: string, folder: string): boolean =>
  path.join(file, path.sep).startsWith(path.join(folder, path.sep));

function commonFolder(a: string, b: string): string {
  return isWithin(b, a) || path.dirname(a) === a ? a : commonFolder(path.dirname(a), b);
}

/**
 * A test's scratch folder. It mirrors the project: a file or folder is copied in when the run first names it, so the run
 * can read and overwrite the project's files without changing the originals.
 */
export class Sandbox {
  readonly folder = newTemporaryFolder('samovar-test-', realLocalPath(tmpdir()));
  readonly temporary = path.join(this.folder, 'tmp');
  readonly #mirror = path.join(this.folder, 'project');
  readonly #project: string;
  readonly #copied = new Set<string>();

  /** Relative paths start at `testFolder`. `allowed` lists the real paths that the run may use directly. */
  constructor(
    private readonly testFolder: string,
    testedFile: string,
    private readonly allowed: readonly string[],
  ) {
    const shared = commonFolder(testFolder, path.dirname(testedFile));
    const isInProject = isWithin(shared, process.cwd()) && path.dirname(process.cwd()) !== process.cwd();
    this.#project = isInProject ? process.cwd() : shared;
    makeLocalFolder(this.temporary);
  }

  /** Returns the original of a file in the mirror. */
  original(file: string): string {
    return isWithin(file, this.#mirror) ? path.join(this.#project, path.relative(this.#mirror, file)) : file;
  }

  /** Maps a path to the one that the run uses. */
  confine = (given: string): string => {
    const file = this.original(path.resolve(this.testFolder, given));
    if (isWithin(file, this.folder) || this.allowed.some((folder) => isWithin(file, folder))) return file;
    if (!isWithin(file, this.#project)) {
      throw new Error(`The test may not touch ${file}. Map it under \`paths\`, or list it under \`allow.paths\`.`);
    }
    const copy = path.join(this.#mirror, path.relative(this.#project, file));
    if (!this.#isCopied(file)) this.#copy(file, copy);
    return copy;
  };

  /** Creates files, given as their paths and texts. */
  write(files: Record<string, string>): void {
    for (const [name, text] of Object.entries(files)) {
      makeLocalFolder(path.dirname(this.confine(name)));
      writeLocalFileInPlace(this.confine(name), text);
    }
  }

  remove(): void {
    cleanUpNow(this.folder);
  }

  #isCopied(file: string): boolean {
    return this.#copied.has(file) || (file !== this.#project && this.#isCopied(path.dirname(file)));
  }

  #copy(file: string, copy: string): void {
    if (existsLocally(file)) {
      // Symbolic links are resolved. Otherwise a write through a link would change the original.
      const filter = (source: string): boolean =>
        !this.#copied.has(source) && !/[\\/](node_modules|\.git)$/.test(source) && !isWithin(source, this.folder);
      copyLocalTree(file, copy, filter);
    } else {
      let existing = path.dirname(file);
      while (!existsLocally(existing)) existing = path.dirname(existing);
      makeLocalFolder(path.join(this.#mirror, path.relative(this.#project, existing)));
    }
    this.#copied.add(file);
  }
}
