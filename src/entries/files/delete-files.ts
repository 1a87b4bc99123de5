import { unlink } from 'node:fs/promises';
import { defineEntry } from '../../engine/define-entry.js';
import { localFile } from '../../files/input-file.js';
import { deleteDifference, removablePath } from './shared/disk.js';
import { filesOf, isBehindLink, itemsOf, selectionSettings } from './shared/selection.js';
import { Tally } from './shared/tally.js';

export default defineEntry({
  type: 'DELETE_FILES',
  summary: 'Deletes files, by name or by folder and wildcard. Folders stay.',
  differences: [
    deleteDifference,
    'A link to another folder is not followed.',
    'Result rows without a second field, the wildcard, fail the entry. Kettle deletes nothing and succeeds.',
  ],
  settings: selectionSettings,
  async run(context) {
    const tally = new Tally(context);
    await tally.each(itemsOf(context, 'name', 'wildcard'), async ({ name, wildcard }) => {
      const source = localFile(removablePath(name));
      const files = await filesOf(source, wildcard, context.settings.isDeep);
      await tally.each(files, (file) => isBehindLink(source, file) || unlink(file.path));
    });
    return tally.outcome();
  },
});
