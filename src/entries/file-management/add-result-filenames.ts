import { defineEntry, flag, readsFile } from '../../sdk/index.js';
import { ItemCounter } from '../shared/files/item-counter.js';
import { filesOf, findExisting, itemsOf, listedNames, selectionSettings } from '../shared/files/selection.js';

export default defineEntry({
  type: 'ADD_RESULT_FILENAMES',
  name: 'Add filenames to result',
  role: 'support',
  summary: 'Adds files to the result files, by name or by folder and wildcard.',
  settings: {
    ...selectionSettings,
    clearsFirst: flag('delete_all_before', {
      label: 'Clear resultfilenames',
      about: 'Empties the list of result files first. No file is deleted.',
    }),
  },
  effects: (settings) => listedNames(settings, 'name').map(readsFile),
  async run(context) {
    const { settings, result, files, addResultFile } = context;
    const { includesSubfolders } = settings;
    if (settings.clearsFirst) result.files.clear();
    const counter = new ItemCounter(context);
    await counter.each(itemsOf(context, 'name', 'wildcard'), async ({ name, wildcard }) => {
      const source = await findExisting(files, name);
      for (const { path } of await filesOf(files, source, { wildcard, includesSubfolders })) addResultFile(path);
    });
    return counter.outcome();
  },
});
