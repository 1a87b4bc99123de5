import { readLocalFile } from '../../io/local-files.js';
import { projectFileIn } from '../../tools/run/project.js';
import { attempt } from '../../values/errors.js';
import type { TaskFile } from '../tasks/task-file.js';
import type { Scheduler } from './scheduler.js';

function contentIn(folder: string): string | undefined {
  const file = projectFileIn(folder);
  return file && readLocalFile(file).toString();
}

/** Loads a changed samovar.yaml into a running server. */
export class Reloader {
  #content: string | undefined;

  constructor(
    private readonly read: () => TaskFile,
    private readonly first: TaskFile,
    private readonly scheduler: Scheduler,
  ) {
    this.#content = contentIn(first.folder);
  }

  get hasChanged(): boolean {
    return attempt(() => contentIn(this.first.folder)) !== this.#content;
  }

  /** If the file is wrong, it throws and the tasks stay as they were. */
  async reload(): Promise<void> {
    const content = contentIn(this.first.folder);
    const taskFile = this.read();
    if (taskFile.common.history !== this.first.common.history)
      throw new Error('The history is in another place now. Restart the server to use it.');
    await this.scheduler.load(taskFile, Date.now());
    this.#content = content;
  }
}
