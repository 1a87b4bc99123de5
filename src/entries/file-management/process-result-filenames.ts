import { wildcardMatcher } from '../../io/file-system/listing.js';
import { joinPath } from '../../io/file-system/names.js';
import { asOutput, choice, defineEntry, flag, path, readsFile, required, usedIf, writesFile } from '../../sdk/index.js';
import { ItemCounter, successRule } from '../shared/files/item-counter.js';
import { copyFile, moveFile, requireFolder } from '../shared/files/operations.js';
import { findExisting, resultFileFilter } from '../shared/files/selection.js';
import { beforeExtensionSetting, maskOf, moveStampSetting, stamped } from '../shared/files/stamp.js';

export default defineEntry({
  type: 'COPY_MOVE_RESULT_FILENAMES',
  name: 'Process result filenames',
  summary: 'Copies, moves or deletes the result files.',
  settings: {
    action: choice('action', ['copy', 'move', 'delete'], { label: 'Action' }),
    filter: resultFileFilter,
    folder: usedIf(
      ({ action }: { action: string }) => action !== 'delete',
      required(asOutput(path('destination_folder', { label: 'Destination folder' }))),
    ),
    createsFolder: flag('CreateDestinationFolder', { label: 'Create destination folder' }),
    overwrites: flag('OverwriteFile', {
      label: 'Replace existing file',
      about: 'When off, a file that exists at the destination is skipped.',
    }),
    stamp: moveStampSetting,
    stampsBeforeExtension: beforeExtensionSetting,
    dropsSource: flag('RemovedSourceFilename', { label: 'Remove source filenames from result' }),
    addsToResult: flag('AddDestinationFilename', { label: 'Add destination filename to result' }),
    success: successRule('nr_errors_less_than', { condition: 'Success condition', limit: 'Nr errors lesser than' }),
  },
  effects({ action, folder }) {
    if (action === 'delete') return [writesFile()];
    return action === 'copy' ? [readsFile(), writesFile(folder)] : [readsFile(), writesFile(), writesFile(folder)];
  },
  async run(context) {
    const { settings, files, result, addResultFile } = context;
    const { action, filter } = settings;
    const folder =
      action === 'delete' ? '' : await requireFolder(files, files.resolve(settings.folder), settings.createsFolder);
    const matches = wildcardMatcher(filter?.wildcard ?? '', filter?.exclusion);

    const counter = new ItemCounter(context, settings.success);
    await counter.each([...result.files.keys()], async (name) => {
      const file = await findExisting(files, name);
      if (!matches(file.baseName)) return;
      const target = joinPath(folder, stamped(file.baseName, maskOf(settings.stamp), settings.stampsBeforeExtension));
      if (action === 'delete') {
        await files.remove(file.path);
        result.files.delete(name);
      } else {
        if (!settings.overwrites && (await files.exists(target))) return;
        if (action === 'copy') await copyFile(context, file, target);
        else await moveFile(context, file.path, target);
        if (settings.dropsSource) result.files.delete(name);
        if (settings.addsToResult) addResultFile(target);
      }
    });
    // Kettle counts no file as handled, so the condition of at least so many cannot be met.
    result.counters.written = 0;
    return counter.outcome();
  },
});
