import { defineEntry, flag } from '../../sdk/index.js';
import { existing, filesOf, itemsOf, selectionSettings } from '../shared/files/selection.js';
import { Tally } from '../shared/files/tally.js';

export default defineEntry({
  type: 'ADD_RESULT_FILENAMES',
  role: 'support',
  summary: 'Adds files to the result files, by name or by folder and wildcard.',
  settings: { ...selectionSettings, clearsFirst: flag('delete_all_before') },
  async run(context) {
    const { settings, result, addResultFile } = context;
    if (settings.clearsFirst) result.files.clear();
    const tally = new Tally(context);
    await tally.each(itemsOf(context, 'name', 'wildcard'), async ({ name, wildcard }) => {
      for (const { path } of await filesOf(await existing(name), wildcard, settings.isDeep)) addResultFile(path);
    });
    return tally.outcome();
  },
});
