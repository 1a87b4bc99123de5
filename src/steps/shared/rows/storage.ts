import { expanded, text, type Setting, type Step } from '../../../sdk/index.js';
import { Storage } from '../../../io/spill/budget.js';
import { existsLocally } from '../../../io/local-files.js';

export const spillFolder = (label: string, inject?: string): Setting<string> =>
  expanded('directory', {
    label,
    about:
      "The folder for the rows that do not fit in the memory budget. If it does not exist, the system's temporary folder is used.",
    inject,
  });

/** One of Kettle's settings for its temporary files. It is declared only so that it can be injected. */
export const spillTuning = (tag: string, label: string, inject: string): Setting<string> =>
  text(tag, {
    label,
    about: 'This has no effect, because the memory budget decides when and how rows go to disk.',
    inject,
  });

/** Gives a step storage for rows, which spills to disk past the memory budget and is released when the step ends. */
export function storageOf(step: Step, folder = ''): Storage {
  const storage = new Storage(() => {
    const path = folder && step.files.localPath(folder);
    return path && existsLocally(path) ? path : undefined;
  });
  step.onClose(() => storage.close());
  return storage;
}
