import { existsSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { asOutput, choice, defineEntry, flag, path, required, usedIf } from '../../sdk/index.js';
import { wildcardMatcher } from '../../io/listing.js';
import { copyFile, moveFile, readyFolder } from '../shared/files/disk.js';
import { existing, resultFileFilter } from '../shared/files/selection.js';
import { maskOf, stamped, stampSetting } from '../shared/files/stamp.js';
import { successRule, Tally } from '../shared/files/tally.js';

export default defineEntry({
  type: 'COPY_MOVE_RESULT_FILENAMES',
  summary: 'Copies, moves or deletes the result files.',
  differences: ['"At least so many files" counts the files handled; Kettle counts none.'],
  settings: {
    action: choice('action', ['copy', 'move', 'delete']),
    filter: resultFileFilter,
    folder: usedIf(
      ({ action }: { action: string }) => action !== 'delete',
      required(asOutput(path('destination_folder'))),
    ),
    createsFolder: flag('CreateDestinationFolder'),
    overwrites: flag('OverwriteFile'),
    stamp: stampSetting('add_date', 'add_time'),
    stampsBeforeExtension: flag('AddDateBeforeExtension'),
    dropsSource: flag('RemovedSourceFilename', { about: 'Takes the old name off the result files.' }),
    addsToResult: flag('AddDestinationFilename'),
    success: successRule('nr_errors_less_than'),
  },
  async run(context) {
    const { settings, result, signal, addResultFile } = context;
    const { action, filter } = settings;
    const folder = action === 'delete' ? '' : readyFolder(settings.folder, settings.createsFolder);
    const matches = wildcardMatcher(filter?.wildcard ?? '', filter?.exclusion);
    const tally = new Tally(context, settings.success);
    await tally.each([...result.files.keys()], async (name) => {
      const file = await existing(name);
      if (!matches(file.baseName)) return;
      const target = join(folder, stamped(file.baseName, maskOf(settings.stamp), settings.stampsBeforeExtension));
      if (action === 'delete') unlinkSync(file.path);
      else if (!settings.overwrites && existsSync(target)) return;
      else await (action === 'copy' ? copyFile(file, target, signal) : moveFile(file.path, target, signal));
      if (action === 'delete' || settings.dropsSource) result.files.delete(name);
      if (action !== 'delete' && settings.addsToResult) addResultFile(target);
      tally.done++;
    });
    result.counters.written = tally.done;
    return tally.outcome();
  },
});
