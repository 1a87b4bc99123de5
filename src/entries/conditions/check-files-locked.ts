import { renameSync } from 'node:fs';
import { defineEntry } from '../../sdk/index.js';
import { localFile } from '../../io/input-file.js';
import { resolvePath } from '../../io/paths.js';
import { messageOf } from '../../values/errors.js';
import { filesOf, itemsOf, selectionSettings } from '../shared/files/selection.js';

export default defineEntry({
  type: 'CHECK_FILES_LOCKED',
  role: 'support',
  summary: 'Fails if a file cannot be renamed onto itself, which is how an open file shows on Windows.',
  settings: selectionSettings,
  async run(context) {
    for (const { name, wildcard } of itemsOf(context, 'name', 'wildcard')) {
      for (const { path } of await filesOf(localFile(resolvePath(name)), wildcard, context.settings.isDeep)) {
        try {
          renameSync(path, path);
        } catch (error) {
          throw new Error(`The file ${path} is locked: ${messageOf(error)}`, { cause: error });
        }
      }
    }
    return true;
  },
});
