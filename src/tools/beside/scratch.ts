import path from 'node:path';
import {
  copyLocalFile,
  makeLocalFolder,
  newTemporaryFolder,
  realLocalPath,
  renameLocalFile,
  writeLocalFile,
} from '../../io/local-files.js';
import { cancelCleanUp, cleanUpEvenIfKilled, cleanUpNow } from '../../io/process/clean-up.js';
import { temporaryFolder } from '../../io/process/temporary.js';
import { changesIn, listTree, type Tree } from './compare-files.js';
import type { Engine } from './engines.js';
import { Mirror } from './mirror.js';

/**
 * The private folder of a trial. Each engine runs at the same path in it, so that paths in their outputs are equal. It
 * holds passwords, and is removed even if the process is killed.
 */
export class Scratch {
  readonly folder = newTemporaryFolder('samovar-beside-', realLocalPath(temporaryFolder()));
  readonly #run = path.join(this.folder, 'run');
  readonly home = path.join(this.#run, 'home');
  readonly sharedObjects = path.join(this.home, 'shared.xml');
  readonly mirror = new Mirror(path.join(this.#run, 'files'), this.folder);

  constructor() {
    cleanUpEvenIfKilled();
    // The search for a samovar.yaml ends at this one.
    writeLocalFile(path.join(this.folder, 'samovar.yaml'), '{}\n');
  }

  logOf(engine: Engine): string {
    return path.join(this.folder, `${engine}.log`);
  }

  /** Gives an engine a fresh mirror with the rewritten files for the time of `work`, and then sets it aside. */
  async lend(engine: Engine, files: ReadonlyMap<string, Buffer>, work: () => Promise<void>): Promise<Tree> {
    const { mirror } = this;
    mirror.fill();
    makeLocalFolder(mirror.pathOf(process.cwd()));
    writeLocalFile(this.sharedObjects, '<sharedobjects/>\n', { createFolder: true });
    for (const [file, bytes] of files) {
      // The copy of the original may be read-only.
      cleanUpNow(file);
      writeLocalFile(file, bytes, { createFolder: true });
    }
    const before = listTree(mirror.root);
    await work();
    const root = path.join(this.folder, engine);
    renameLocalFile(mirror.root, root);
    cleanUpNow(this.#run);
    return { root, before, after: listTree(root) };
  }

  /** Copies the logs and what the runs wrote to a new folder, which stays. Kettle files may hold passwords, and are left out. */
  keep(trees: Record<Engine, Tree>): string {
    const kept = newTemporaryFolder('samovar-beside-results-');
    for (const [engine, tree] of Object.entries(trees) as [Engine, Tree][]) {
      copyLocalFile(this.logOf(engine), path.join(kept, `${engine}.log`));
      for (const name of changesIn(tree).filter((each) => tree.after.get(each) && !/\.k(tr|jb)$/i.test(each))) {
        makeLocalFolder(path.dirname(path.join(kept, engine, name)));
        renameLocalFile(path.join(tree.root, name), path.join(kept, engine, name));
      }
    }
    cancelCleanUp(kept);
    return kept;
  }

  remove(): void {
    cleanUpNow(this.folder);
  }
}
