import { existsSync, mkdirSync, unlinkSync } from 'node:fs';
import { defineEntry, flag } from '../../sdk/index.js';
import { copyFile, removablePath } from '../shared/files/disk.js';
import { existing } from '../shared/files/selection.js';
import { Tally } from '../shared/files/tally.js';
import { linesOf, targetOf, transferSettings, transfersOf } from '../shared/files/transfer.js';

export default defineEntry({
  type: 'COPY_FILES',
  summary: 'Copies files, by name or by folder and wildcard.',
  differences: [
    'Copying a folder to a file fails the entry, where Kettle copies nothing and succeeds. So does copying a file onto itself, which Kettle empties.',
  ],
  settings: {
    ...transferSettings,
    takesFolders: flag('copy_empty_folders'),
    overwrites: flag('overwrite_files', { about: 'Otherwise a file that is there already is skipped.' }),
    removesSource: flag('remove_source_files'),
  },
  async run(context) {
    const { settings, signal, addResultFile } = context;
    const tally = new Tally(context);
    await tally.each(linesOf(context), async (item) => {
      const source = await existing(settings.removesSource ? removablePath(item.source) : item.source);
      for (const transfer of await transfersOf(source, item, settings)) {
        const [{ file }, target] = [transfer, targetOf(transfer)];
        if (file.kind === 'folder') mkdirSync(target, { recursive: true });
        if (file.kind === 'folder' || (!settings.overwrites && existsSync(target))) continue;
        await copyFile(file, target, signal);
        if (settings.removesSource) unlinkSync(file.path);
        if (settings.addsToResult) addResultFile(target);
      }
    });
    return tally.outcome();
  },
});
