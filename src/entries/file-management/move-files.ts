import { basename, dirname } from 'node:path';
import type { FileSystem } from '../../io/file-system/file-system.js';
import { baseNameOf, joinPath } from '../../io/file-system/names.js';
import {
  asOutput,
  choice,
  defineEntry,
  flag,
  group,
  onlyIf,
  path,
  required,
  text,
  usedIf,
  writesFile,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { ItemCounter, successRule } from '../shared/files/item-counter.js';
import { deleteDifference, moveFile, removablePath, requireFolder } from '../shared/files/operations.js';
import { requireExisting } from '../shared/files/selection.js';
import { beforeExtensionSetting, maskOf, moveStampSetting, stamped } from '../shared/files/stamp.js';
import {
  linesOf,
  targetOf,
  transferEffects,
  transferSettings,
  transfersOf,
  type Transfer,
} from '../shared/files/transfer.js';

const actions = ['do_nothing', 'overwrite_file', 'unique_name', 'fail'] as const;
const UNIQUE_MASK = 'ddMMyyyy_HHmmssSSS';

const fallbackSettings = {
  folder: required(asOutput(path('destinationFolder', { label: 'Destination folder' }))),
  createsFolder: flag('create_move_to_folder', { label: 'Create folder' }),
  stamp: group('', {
    addsDate: flag('add_moved_date', { label: 'Add date' }),
    addsTime: flag('add_moved_time', { label: 'Add time' }),
    mask: onlyIf(
      flag('SpecifyMoveFormat', { label: 'Specify format' }),
      text('moved_date_time_format', { label: 'Date format', holds: 'date mask' }),
    ),
  }),
  stampsBeforeExtension: flag('AddMovedDateBeforeExtension', { label: 'Add date before extension' }),
  ifExists: choice('ifmovedfileexists', actions, {
    label: 'If file exists in destination folder',
    otherwise: 'do_nothing',
  }),
};

const schema = {
  ...transferSettings,
  takesFolders: flag('move_empty_folders', {
    label: 'Move empty folders',
    about: 'It applies only if subfolders are included and the line has no wildcard.',
  }),
  flattens: flag('DoNotKeepFolderStructure', {
    label: 'Do not keep folder structure',
    about: 'Puts the files of subfolders straight into the destination folder.',
  }),
  stamp: moveStampSetting,
  stampsBeforeExtension: beforeExtensionSetting,
  ifExists: choice('iffileexists', [...actions, 'delete_file', 'move_file'], {
    label: 'If destination file exists',
    otherwise: 'do_nothing',
    about: '`delete_file` deletes the source file, and `move_file` moves it to another folder.',
  }),
  fallback: usedIf(
    ({ ifExists }: { ifExists: string }) => ifExists === 'move_file',
    group('', fallbackSettings, {
      label: 'Move to folder',
      about: 'Says where `move_file` puts a file whose name is taken at the destination.',
    }),
  ),
  simulates: flag('simulate', { label: 'Simulate', about: 'Counts the files, but does not move or delete them.' }),
  success: successRule('nr_errors_less_than', { condition: 'Success condition', limit: 'Nr errors lesser than' }),
};
type Context = EntryContext<SettingsOf<typeof schema>>;

/** A name like `target` that no file has, even if many files need one within a millisecond. */
async function freeName(files: FileSystem, target: string, mask: string, beforeExtension: boolean): Promise<string> {
  const first = stamped(target, mask, beforeExtension);
  let name = first;
  for (let number = 1; await files.exists(name); number++) name = stamped(first, `'_${number}'`, beforeExtension);
  return name;
}

/** Where a file goes when `target` is taken. Gives undefined if it stays where it is. */
async function otherTarget({ settings, files }: Context, target: string): Promise<string | undefined> {
  const { fallback } = settings;
  const usesFallback = settings.ifExists === 'move_file';
  let place = target;
  if (usesFallback) {
    const folder = await requireFolder(files, files.resolve(fallback.folder), false);
    place = joinPath(folder, stamped(baseNameOf(target), maskOf(fallback.stamp), fallback.stampsBeforeExtension));
  }

  const action = usesFallback ? fallback.ifExists : settings.ifExists;
  if (action === 'overwrite_file' || !(await files.exists(place))) return place;
  if (action === 'fail') throw new Error(`The file ${place} exists already.`);
  if (action !== 'unique_name') return undefined;
  if (usesFallback) return freeName(files, place, `_${UNIQUE_MASK}`, false);
  return freeName(files, place, UNIQUE_MASK, fallback.stampsBeforeExtension);
}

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

function stampedTarget({ settings }: Context, transfer: Transfer): string {
  const shortName = stamped(basename(transfer.name), maskOf(settings.stamp), settings.stampsBeforeExtension);
  return joinPath(settings.flattens ? transfer.folder : dirname(targetOf(transfer)), shortName);
}

export default defineEntry({
  type: 'MOVE_FILES',
  name: 'Move files',
  summary: 'Moves files, by name or by folder and wildcard.',
  differences: [
    'A file that goes to the other folder because its name is taken counts as moved. Kettle moves it and fails.',
    deleteDifference,
  ],
  settings: schema,
  effects(settings) {
    // Even a simulation creates the destination folders.
    const effects = transferEffects(settings, !settings.simulates);
    return settings.ifExists === 'move_file' ? [...effects, writesFile(settings.fallback.folder)] : effects;
  },
  async run(context) {
    const { settings, files, result } = context;
    const { fallback } = settings;
    if (settings.ifExists === 'move_file')
      await requireFolder(files, files.resolve(fallback.folder), fallback.createsFolder);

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
