import { existsSync, mkdirSync } from 'node:fs';
import { asOutput, defineEntry, flag, path, required } from '../../sdk/index.js';
import { resolvePath } from '../../io/paths.js';

export default defineEntry({
  type: 'CREATE_FOLDER',
  summary: 'Creates a folder, and those above it.',
  settings: { folder: required(asOutput(path('foldername'))), failsIfThere: flag('fail_of_folder_exists') },
  run({ settings, log }) {
    const folder = resolvePath(settings.folder);
    if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
    else if (settings.failsIfThere) {
      log.error(`${folder} exists already.`);
      return false;
    }
    return true;
  },
});
