import { createHash } from 'node:crypto';
import type { Run, RunObserver } from '../../sdk/run.js';
import { shownFile, type FileHash } from '../../tools/run/statistics.js';

/** Notes which version of each job and transformation runs. It hashes the bytes that were loaded, so a later edit does not count. */
export class FileHashes implements RunObserver {
  readonly files: FileHash[] = [];
  readonly #seen = new WeakSet<Uint8Array>();

  runStarted({ definition }: Run): void {
    const { bytes } = definition.xml.source;
    if (this.#seen.has(bytes)) return;
    this.#seen.add(bytes);
    const file = shownFile(definition.file);
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    if (!this.files.some((each) => each.file === file && each.sha256 === sha256)) this.files.push({ file, sha256 });
  }

  /** A run that fails while it is planned never starts. */
  runFinished(run: Run): void {
    this.runStarted(run);
  }
}
