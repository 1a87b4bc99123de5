import { existsSync } from 'node:fs';
import { asOutput, defineEntry, flag, path, required } from '../../sdk/index.js';
import { writeWhole } from '../../io/output-file.js';
import { resolvePath } from '../../io/paths.js';

export default defineEntry({
  type: 'CREATE_FILE',
  summary: 'Creates an empty file, and its folder. A file that is there is left as it is.',
  settings: {
    file: required(asOutput(path('filename'))),
    failsIfThere: flag('fail_if_file_exists'),
    addsToResult: flag('add_filename_result'),
  },
  run({ settings, log, addResultFile }) {
    const file = resolvePath(settings.file);
    const wasThere = existsSync(file);
    if (!wasThere) writeWhole(file, Buffer.alloc(0), { createFolder: true, append: true });
    if (settings.addsToResult) addResultFile(file);
    if (!wasThere || !settings.failsIfThere) return true;
    log.error(`The file ${file} exists already.`);
    return false;
  },
});
