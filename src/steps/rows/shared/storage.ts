import { existsSync } from 'node:fs';
import { expanded, text, type Setting } from '../../../engine/settings.js';
import type { StepCopy } from '../../../engine/step-copy.js';
import { Storage } from '../../../files/held/budget.js';
import { resolvePath } from '../../../files/paths.js';

export const spillFolder = (inject?: string): Setting<string> =>
  expanded('directory', {
    about: 'Where rows go past the memory budget. If there is no such folder, they go to the temporary one.',
    inject,
  });

/** One of Kettle's settings for its temporary files, declared so that it can be injected. */
export const spillTuning = (tag: string, inject: string): Setting<string> =>
  text(tag, { about: 'It has no effect: the memory budget decides when and how rows go to disk.', inject });

/** Where a step holds rows until it ends. */
export function storageOf(step: StepCopy, folder = ''): Storage {
  const storage = new Storage(() => (folder && existsSync(resolvePath(folder)) ? resolvePath(folder) : undefined));
  step.onClose(() => storage.close());
  return storage;
}
