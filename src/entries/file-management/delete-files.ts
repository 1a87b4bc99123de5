import { unlink } from 'node:fs/promises';
import { defineEntry, list, path } from '../../sdk/index.js';
import { localFile } from '../../io/input-file.js';
import { deleteDifference, removablePath } from '../shared/files/disk.js';
import {
  filesOf,
  isBehindLink,
  itemSettings,
  itemsOf,
  selectionSettings,
  unlessFromRows,
} from '../shared/files/selection.js';
import { Tally } from '../shared/files/tally.js';

export default defineEntry({
  type: 'DELETE_FILES',
  summary: 'Deletes files, by name or by folder and wildcard. Folders stay.',
  differences: [deleteDifference, 'A link to another folder is not followed.'],
  // A line without a name is passed over.
  settings: {
    ...selectionSettings,
    items: unlessFromRows(list('fields/field', { ...itemSettings, name: path('name') })),
  },
  async run(context) {
    const tally = new Tally(context);
    if (context.settings.fromRows && context.result.rows.some(({ layout }) => layout.size < 2)) {
      // As in Kettle, this does not fail the entry.
      context.log.error('Nothing is deleted, since the result rows lack their second field, the wildcard.');
      return tally.outcome();
    }
    const items = itemsOf(context, 'name', 'wildcard').filter(({ name }) => name.trim());
    await tally.each(items, async ({ name, wildcard }) => {
      const source = localFile(removablePath(name));
      const files = await filesOf(source, wildcard, context.settings.isDeep);
      await tally.each(files, (file) => isBehindLink(source, file) || unlink(file.path));
    });
    return tally.outcome();
  },
});
