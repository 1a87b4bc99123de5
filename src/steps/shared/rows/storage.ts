import { existsSync } from 'node:fs';
import { expanded, text, type Setting, type Step } from '../../../sdk/index.js';
import { Storage } from '../../../io/spill/budget.js';
import { resolvePath } from '../../../io/paths.js';

export const spillFolder = (inject?: string): Setting<string> =>
  expanded('directory', {
    about: 'Where rows go past the memory budget. If there is no such folder, they go to the temporary one.',
    inject,
  });

/** One of Kettle's settings for its temporary files, declared so that it can be injected. */
export const spillTuning = (tag: string, inject: string): Setting<string> =>
  text(tag, { about: 'It has no effect: the memory budget decides when and how rows go to disk.', inject });

/** Where a step holds rows until it ends. */
export function storageOf(step: Step, folder = ''): Storage {
  const storage = new Storage(() => (folder && existsSync(resolvePath(folder)) ? resolvePath(folder) : undefined));
  step.onClose(() => storage.close());
  return storage;
}
