import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FileSystem } from '../../io/file-system/file-system.js';
import type { InputFile } from '../../io/file-system/input-file.js';
import { joinPath, relativePath } from '../../io/file-system/names.js';
import { defineEntry, path, writesFile } from '../../sdk/index.js';
import { ItemCounter } from '../shared/files/item-counter.js';
import { deleteDifference, removablePath } from '../shared/files/operations.js';
import { fileList, filesOf, itemSettings, itemsOf, listedNames, selectionSettings } from '../shared/files/selection.js';

/** Whether a file was found in `folder` by way of a link to another folder. */
async function isBehindLink(files: FileSystem, folder: InputFile, file: InputFile): Promise<boolean> {
  if (file === folder) return false;
  const parent = dirname(file.path);
  const withoutLinks = joinPath(await files.realPath(folder.path), relativePath(folder.path, parent));
  return (await files.realPath(parent)) !== withoutLinks;
}

export default defineEntry({
  type: 'DELETE_FILES',
  name: 'Delete files',
  summary: 'Deletes files, by name or by folder and wildcard. It deletes no folders.',
  differences: [deleteDifference, 'A link to another folder is not followed.'],
  settings: {
    ...selectionSettings,
    items: fileList({
      ...itemSettings,
      name: path('name', { label: 'File/Folder', about: 'A line without a name is skipped.' }),
    }),
  },
  effects: (settings) => listedNames(settings, 'name').map(writesFile),
  async run(context) {
    const { settings, files, result, log } = context;
    const { includesSubfolders } = settings;
    const counter = new ItemCounter(context);
    if (settings.fromRows && result.rows.some(({ layout }) => layout.size < 2)) {
      // As in Kettle, this does not fail the entry.
      log.error('Nothing is deleted, since the result rows lack their second field, the wildcard.');
      return counter.outcome();
    }

    const items = itemsOf(context, 'name', 'wildcard').filter(({ name }) => name.trim());
    await counter.each(items, async ({ name, wildcard }) => {
      const source = await files.stat(removablePath(files, name));
      await counter.each(await filesOf(files, source, { wildcard, includesSubfolders }), async (file) => {
        if (await isBehindLink(files, source, file)) return;
        await files.remove(file.path);
        // Lets a stop in between two files.
        await nextTurn();
      });
    });
    return counter.outcome();
  },
});
