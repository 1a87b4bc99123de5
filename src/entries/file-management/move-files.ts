import { defineEntry, flag, type EntryContext, type SettingsOf } from '../../sdk/index.js';
import { ItemCounter, successRule } from '../shared/files/item-counter.js';
import { deleteDifference, moveFile, removablePath } from '../shared/files/operations.js';
import { requireExisting } from '../shared/files/selection.js';
import {
  fallbackEffects,
  otherTarget,
  requireFallback,
  stampedTarget,
  targetSettings,
} from '../shared/files/target-names.js';
import { linesOf, transferEffects, transferSettings, transfersOf } from '../shared/files/transfer.js';

const schema = {
  ...transferSettings,
  takesFolders: flag('move_empty_folders', {
    label: 'Move empty folders',
    about: 'It applies only if subfolders are included and the line has no wildcard.',
  }),
  ...targetSettings,
  simulates: flag('simulate', { label: 'Simulate', about: 'Counts the files, but does not move or delete them.' }),
  success: successRule('nr_errors_less_than', { condition: 'Success condition', limit: 'Nr errors lesser than' }),
};
type Context = EntryContext<SettingsOf<typeof schema>>;

/** Gives false if the file stays where it is. */
async function moveOneFile(context: Context, file: string, target: string): Promise<boolean> {
  const { settings, files, addResultFile } = context;
  const { ifExists, simulates } = settings;
  const isTaken = await files.exists(target);
  if (isTaken && (await files.isSameFile(target, file))) throw new Error(`${file} cannot be moved onto itself.`);
  if (isTaken && ifExists === 'delete_file') {
    if (!simulates) await files.remove(file);
    return true;
  }

  const place = isTaken ? await otherTarget(context, target) : target;
  if (!place) return false;
  if (!simulates) await moveFile(context, file, place);
  // Kettle adds no file at all under these two choices.
  if (settings.addsToResult && ifExists !== 'fail' && ifExists !== 'do_nothing') addResultFile(place);
  return true;
}

/** Moves a folder that its files have left, unless moving them has made it at the destination already. */
async function moveEmptyFolder({ settings, files }: Context, folder: string, target: string): Promise<boolean> {
  const { simulates, ifExists } = settings;
  if ((await files.exists(target)) && ifExists !== 'delete_file' && ifExists !== 'overwrite_file') return false;
  if (simulates) return true;
  if ((await files.isLink(folder)) || !(await files.isEmptyFolder(folder))) return false;
  await files.makeFolder(target);
  await files.removeFolder(folder);
  return true;
}

export default defineEntry({
  type: 'MOVE_FILES',
  name: 'Move files',
  summary: 'Moves files, by name or by folder and wildcard.',
  differences: [
    'A file that goes to the other folder because its name is taken counts as moved. Kettle moves it and fails.',
    'Moving a file onto itself, or into a folder that is really a file, is an error. Kettle may delete the file, or succeed without moving it.',
    'The subfolders that the destination lacks are made. Kettle stops at the first, with a part of the files moved.',
    deleteDifference,
  ],
  settings: schema,
  effects(settings) {
    // Even a simulation creates the destination folders.
    return [...transferEffects(settings, !settings.simulates), ...fallbackEffects(settings)];
  },
  async run(context) {
    const { settings, files, result } = context;
    await requireFallback(context);

    const counter = new ItemCounter(context, settings.success);
    await counter.each(linesOf(context), async (line) => {
      const source = requireExisting(await files.stat(removablePath(files, line.source)));
      await counter.each(await transfersOf(files, source, line, settings), async (transfer) => {
        const { file } = transfer;
        const target = stampedTarget(context, transfer);
        const move = file.kind === 'folder' ? moveEmptyFolder : moveOneFile;
        const isMoved = await move(context, file.path, target).catch((error: unknown) => {
          // Kettle counts the failure for the file, and again for the line that names it.
          if (file === source) counter.errors++;
          throw error;
        });
        if (isMoved) counter.done++;
        // Kettle skips a taken name quietly only within a folder.
        else if (file === source) throw new Error(`${file.path} was not moved, since ${target} exists already.`);
      });
    });
    result.counters.written = counter.done;
    return counter.outcome() && !counter.stoppedEarly;
  },
});
