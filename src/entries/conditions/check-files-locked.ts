import { defineEntry, readsFile } from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { filesOf, itemsOf, listedNames, selectionSettings } from '../shared/files/selection.js';

export default defineEntry({
  type: 'CHECK_FILES_LOCKED',
  name: 'Check files locked',
  role: 'support',
  summary:
    'Fails if a file is locked. It tries to rename each file to its own name, which Windows refuses for an open file.',
  settings: selectionSettings,
  effects: (settings) => listedNames(settings, 'name').map(readsFile),
  async run(context) {
    const { files, settings } = context;
    const { includesSubfolders } = settings;
    for (const { name, wildcard } of itemsOf(context, 'name', 'wildcard')) {
      const source = await files.stat(files.resolve(name));
      for (const { path } of await filesOf(files, source, { wildcard, includesSubfolders })) {
        try {
          await files.move(path, path);
        } catch (error) {
          throw new Error(`The file ${path} is locked: ${messageOf(error)}`, { cause: error });
        }
      }
    }
    return true;
  },
});
