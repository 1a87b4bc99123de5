import { defineEntry, flag } from '../../sdk/index.js';
import { ItemCounter } from '../shared/files/item-counter.js';
import { copyFile, removablePath } from '../shared/files/operations.js';
import { requireExisting } from '../shared/files/selection.js';
import { linesOf, targetOf, transferEffects, transferSettings, transfersOf } from '../shared/files/transfer.js';

export default defineEntry({
  type: 'COPY_FILES',
  name: 'Copy files',
  summary: 'Copies files, by name or by folder and wildcard.',
  differences: [
    'Copying a folder to a file, or anything into a folder that is really a file, fails the entry. Kettle copies nothing and succeeds.',
    'Copying a file onto itself fails the entry. Kettle empties the file.',
  ],
  settings: {
    ...transferSettings,
    takesFolders: flag('copy_empty_folders', {
      label: 'Copy empty folders',
      about: 'It applies only if subfolders are included and the line has no wildcard.',
    }),
    overwrites: flag('overwrite_files', {
      label: 'Replace existing files',
      about: 'When off, a file that exists at the destination is skipped.',
    }),
    removesSource: flag('remove_source_files', { label: 'Remove source files' }),
  },
  effects: (settings) => transferEffects(settings, settings.removesSource),
  async run(context) {
    const { settings, files, addResultFile } = context;
    const counter = new ItemCounter(context);
    await counter.each(linesOf(context), async (line) => {
      const lookUp = settings.removesSource ? files.stat(removablePath(files, line.source)) : files.find(line.source);
      const source = requireExisting(await lookUp);
      for (const transfer of await transfersOf(files, source, line, settings)) {
        const { file } = transfer;
        const target = targetOf(transfer);
        if (file.kind === 'folder') {
          await files.makeFolder(target);
        } else if (settings.overwrites || !(await files.exists(target))) {
          await copyFile(context, file, target);
          if (settings.removesSource) await files.remove(file.path);
          if (settings.addsToResult) addResultFile(target);
        }
      }
    });
    return counter.outcome();
  },
});
