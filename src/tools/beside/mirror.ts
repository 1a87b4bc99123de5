import path from 'node:path';
import { isDevice } from '../../io/file-system/names.js';
import { copyLocalTree, existsLocally, listLocalFolder, localStats, makeLocalFolder } from '../../io/local-files.js';
import { attempt } from '../../values/errors.js';
import { isWithin } from '../test/sandbox.js';

/** Settings in these would lead an engine back to the real targets. The rest are large, and no run needs them. */
const LEFT_OUT = /^(samovar\.ya?ml|kettle\.properties|repositories\.xml|node_modules|\.git|\.kettle)$/;

/** A folder that stands for the root of the file system. It holds copies of the places that a run may change. */
export class Mirror {
  /** Each stands for all the paths that start with it, since steps add extensions, dates and numbers to a name. */
  readonly #places = new Set<string>();

  constructor(
    readonly root: string,
    /** It is never copied, even if a place contains it. */
    private readonly scratch: string,
  ) {}

  /** A Windows drive or share becomes a folder. */
  pathOf(real: string): string {
    return path.join(this.root, process.platform === 'win32' ? real.replace(':', '') : real);
  }

  /** The real path of a file in the mirror, given its path from the root. */
  static realPathOf(relative: string): string {
    return process.platform === 'win32' ? relative.replace(/^(\w)\\/, '$1:\\') : path.sep + relative;
  }

  add(place: string): void {
    if (!isDevice(place)) this.#places.add(place);
  }

  /** Whether a place is in a mirrored one, or contains one. */
  overlaps(place: string): boolean {
    return [...this.#places].some((each) => each.startsWith(place) || place.startsWith(each));
  }

  /** Copies what is at the places now. A folder that is missing stays missing. */
  fill(): void {
    for (const place of this.#places) {
      const isFolder = place.endsWith(path.sep);
      const folder = isFolder ? place : path.dirname(place);
      let existing = folder;
      while (!existsLocally(existing) && existing !== path.dirname(existing)) existing = path.dirname(existing);
      makeLocalFolder(this.pathOf(existing));
      for (const { name } of attempt(() => listLocalFolder(folder)) ?? []) {
        const file = path.join(folder, name);
        // Links are followed. Otherwise a write through one would change the original.
        if (file.startsWith(place) && this.#isCopied(file))
          copyLocalTree(file, this.pathOf(file), (each) => this.#isCopied(each));
      }
    }
  }

  #isCopied(file: string): boolean {
    const { isFile = false, isFolder = false } = localStats(file) ?? {};
    return (isFile || isFolder) && !LEFT_OUT.test(path.basename(file)) && !isWithin(file, this.scratch);
  }
}
