// Local copies of files that cannot be read in place, since a library needs a path or the format is read by seeking.
import path from 'node:path';
import { newTemporaryFolder } from '../local-files.js';
import { cleanUpNow } from '../process/clean-up.js';
import { readChunks, type InputFile } from './input-file.js';
import { OutputFile } from './local/output-file.js';

export interface LocalCopy {
  path: string;
  remove: () => void;
}

/** Copies a file into a private temporary folder. A file that is local already stands for itself, and is not removed. */
export async function localCopyOf(file: InputFile): Promise<LocalCopy> {
  if (file.localPath) return { path: file.localPath, remove: () => undefined };
  const chunks = readChunks(file);
  const folder = newTemporaryFolder('samovar-');
  const output = new OutputFile(path.join(folder, 'copy'), { append: true });
  try {
    for await (const chunk of chunks) output.write(chunk);
    output.commit();
  } catch (error) {
    output.discard();
    cleanUpNow(folder);
    throw error;
  }
  return { path: output.path, remove: () => cleanUpNow(folder) };
}

/** The copies that a run keeps until it ends. A file is copied again only if it has changed. */
export class LocalCopies {
  readonly #copies = new Map<string, Promise<LocalCopy>>();

  async pathOf(file: InputFile): Promise<string> {
    const key = JSON.stringify([file.url, file.size, file.modified, file.version]);
    const copy = this.#copies.get(key) ?? localCopyOf(file);
    this.#copies.set(key, copy);
    copy.catch(() => this.#copies.delete(key));
    return (await copy).path;
  }

  async removeAll(): Promise<void> {
    for (const copy of await Promise.allSettled(this.#copies.values()))
      if (copy.status === 'fulfilled') copy.value.remove();
    this.#copies.clear();
  }
}
