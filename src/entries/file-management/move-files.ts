import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, rmdirSync, unlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  asOutput,
  choice,
  defineEntry,
  flag,
  group,
  path,
  required,
  usedIf,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { deleteDifference, moveFile, readyFolder, removablePath } from '../shared/files/disk.js';
import { existing } from '../shared/files/selection.js';
import { maskOf, stamped, stampSetting } from '../shared/files/stamp.js';
import { successRule, Tally } from '../shared/files/tally.js';
import { linesOf, targetOf, transferSettings, transfersOf } from '../shared/files/transfer.js';

const actions = ['do_nothing', 'overwrite_file', 'unique_name', 'fail'] as const;
const UNIQUE_MASK = 'ddMMyyyy_HHmmssSSS';

const schema = {
  ...transferSettings,
  takesFolders: flag('move_empty_folders'),
  flattens: flag('DoNotKeepFolderStructure'),
  stamp: stampSetting('add_date', 'add_time'),
  stampsBeforeExtension: flag('AddDateBeforeExtension'),
  ifThere: choice('iffileexists', [...actions, 'delete_file', 'move_file'], { otherwise: 'do_nothing' }),
  aside: usedIf(
    ({ ifThere }: { ifThere: string }) => ifThere === 'move_file',
    group(
      '',
      {
        folder: required(asOutput(path('destinationFolder'))),
        createsFolder: flag('create_move_to_folder'),
        stamp: stampSetting('add_moved_date', 'add_moved_time', 'SpecifyMoveFormat', 'moved_date_time_format'),
        stampsBeforeExtension: flag('AddMovedDateBeforeExtension'),
        ifThere: choice('ifmovedfileexists', actions, { otherwise: 'do_nothing' }),
      },
      { about: 'Where `move_file` puts a file whose name is taken.' },
    ),
  ),
  simulates: flag('simulate'),
  success: successRule('nr_errors_less_than'),
};
type Settings = SettingsOf<typeof schema>;

/** A name like `target` that no file has, however many files ask within one millisecond. */
function freeName(target: string, mask: string, beforeExtension: boolean): string {
  const first = stamped(target, mask, beforeExtension);
  let name = first;
  for (let n = 1; existsSync(name); n++) name = stamped(first, `'_${n}'`, beforeExtension);
  return name;
}

/** Where a file goes if `target` is taken; undefined if it stays. */
function wayAround(target: string, { ifThere, aside }: Settings): string | undefined {
  const isAside = ifThere === 'move_file';
  const place = isAside
    ? join(
        readyFolder(aside.folder, false),
        stamped(basename(target), maskOf(aside.stamp), aside.stampsBeforeExtension),
      )
    : target;
  const action = isAside ? aside.ifThere : ifThere;
  if (action === 'overwrite_file' || !existsSync(place)) return place;
  if (action === 'fail') throw new Error(`The file ${place} exists already.`);
  if (action !== 'unique_name') return undefined;
  return isAside
    ? freeName(place, `_${UNIQUE_MASK}`, false)
    : freeName(place, UNIQUE_MASK, aside.stampsBeforeExtension);
}

/** Gives whether the file was dealt with. */
async function move(
  { settings, signal, addResultFile }: EntryContext<Settings>,
  file: string,
  target: string,
): Promise<boolean> {
  const { ifThere, simulates } = settings;
  const isTaken = existsSync(target);
  if (isTaken && realpathSync(target) === realpathSync(file)) throw new Error(`${file} cannot be moved onto itself.`);
  if (isTaken && ifThere === 'delete_file') {
    if (!simulates) unlinkSync(file);
    return true;
  }
  const place = isTaken ? wayAround(target, settings) : target;
  if (!place) return false;
  if (!simulates) await moveFile(file, place, signal);
  // Kettle adds no file at all under these two choices.
  if (settings.addsToResult && ifThere !== 'fail' && ifThere !== 'do_nothing') addResultFile(place);
  return true;
}

/** A folder that the files have left follows them, unless they have made it at the destination already. */
function moveFolder({ simulates, ifThere }: Settings, folder: string, target: string): boolean {
  if (existsSync(target) && ifThere !== 'delete_file' && ifThere !== 'overwrite_file') return false;
  if (simulates || !lstatSync(folder).isDirectory() || readdirSync(folder).length) return simulates;
  mkdirSync(target, { recursive: true });
  rmdirSync(folder);
  return true;
}

export default defineEntry({
  type: 'MOVE_FILES',
  summary: 'Moves files, by name or by folder and wildcard.',
  differences: [
    'A file that is moved aside because its name is taken counts as moved; Kettle moves it and fails.',
    deleteDifference,
  ],
  settings: schema,
  async run(context) {
    const { settings, result } = context;
    if (settings.ifThere === 'move_file') readyFolder(settings.aside.folder, settings.aside.createsFolder);
    const tally = new Tally(context, settings.success);
    await tally.each(linesOf(context), async (item) => {
      const source = await existing(removablePath(item.source));
      const transfers = await transfersOf(source, item, settings);
      await tally.each(transfers, async (transfer) => {
        const { file, folder, name } = transfer;
        const shortName = stamped(basename(name), maskOf(settings.stamp), settings.stampsBeforeExtension);
        const target = join(settings.flattens ? folder : dirname(targetOf(transfer)), shortName);
        const isMoved =
          file.kind === 'folder'
            ? moveFolder(settings, file.path, target)
            : await move(context, file.path, target).catch((error: unknown) => {
                // Kettle counts the failure for the file, and again for the line that names it.
                if (file === source) tally.errors++;
                throw error;
              });
        if (isMoved) tally.done++;
        // Kettle skips a taken name quietly only within a folder.
        else if (file === source) throw new Error(`${file.path} was not moved, since ${target} exists already.`);
      });
    });
    result.counters.written = tally.done;
    return tally.outcome() && !tally.gaveUp;
  },
});
