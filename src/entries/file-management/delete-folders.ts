import { rm } from 'node:fs/promises';
import { defineEntry, list, path, required } from '../../sdk/index.js';
import { localFile } from '../../io/input-file.js';
import { deleteDifference, removablePath } from '../shared/files/disk.js';
import { fromRowsSetting, itemsOf, unlessFromRows } from '../shared/files/selection.js';
import { successRule, Tally } from '../shared/files/tally.js';

export default defineEntry({
  type: 'DELETE_FOLDERS',
  summary: 'Deletes folders with all that is in them.',
  differences: [deleteDifference, 'A link to another folder is removed, not followed.'],
  settings: {
    items: unlessFromRows(list('fields/field', { name: required(path('name')) })),
    fromRows: fromRowsSetting,
    success: successRule('limit_folders'),
  },
  async run(context) {
    const tally = new Tally(context, context.settings.success);
    await tally.each(itemsOf(context, 'name'), async ({ name }) => {
      const folder = localFile(removablePath(name));
      if (folder.kind === 'file') throw new Error(`${folder.path} is a file, not a folder.`);
      await rm(folder.path, { recursive: true, force: true });
      tally.done++;
    });
    context.result.deleted = tally.done;
    return tally.outcome() && !tally.gaveUp;
  },
});
