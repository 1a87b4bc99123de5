import { defineEntry, path, required, writesFile } from '../../sdk/index.js';
import { ItemCounter, successRule } from '../shared/files/item-counter.js';
import { deleteDifference, removablePath } from '../shared/files/operations.js';
import { fileList, fromRowsSetting, itemsOf, listedNames } from '../shared/files/selection.js';

export default defineEntry({
  type: 'DELETE_FOLDERS',
  name: 'Delete folders',
  summary: 'Deletes folders with all that is in them.',
  differences: [deleteDifference, 'A link to another folder is removed, and not followed.'],
  settings: {
    items: fileList({ name: required(path('name', { label: 'Folder' })) }, 'Folders'),
    fromRows: fromRowsSetting,
    success: successRule('limit_folders', { condition: 'Success condition', limit: 'Limit' }),
  },
  effects: (settings) => listedNames(settings, 'name').map(writesFile),
  async run(context) {
    const { settings, files, result } = context;
    const counter = new ItemCounter(context, settings.success);
    await counter.each(itemsOf(context, 'name'), async ({ name }) => {
      const folder = await files.stat(removablePath(files, name));
      if (folder.kind === 'file') throw new Error(`${folder.path} is a file, not a folder.`);
      await files.removeFolder(folder.path, { recursive: true });
      counter.done++;
    });
    result.deleted = counter.done;
    return counter.outcome() && !counter.stoppedEarly;
  },
});
