// How the entries that move, encrypt and decrypt files name their targets, and what they do if a name is taken.
import { basename, dirname } from 'node:path';
import type { FileSystem } from '../../../io/file-system/file-system.js';
import { baseNameOf, joinPath } from '../../../io/file-system/names.js';
import {
  asOutput,
  choice,
  flag,
  group,
  onlyIf,
  path,
  required,
  text,
  usedIf,
  writesFile,
  type Effect,
  type EntryContext,
  type SettingsOf,
} from '../../../sdk/index.js';
import { requireFolder } from './operations.js';
import { beforeExtensionSetting, maskOf, moveStampSetting, stamped } from './stamp.js';
import { targetOf, type Transfer } from './transfer.js';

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

export const targetSettings = {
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
    choiceLabels: {
      do_nothing: 'Do nothing',
      overwrite_file: 'Overwrite it',
      unique_name: 'Take a new name',
      fail: 'Fail',
      delete_file: 'Delete the source',
      move_file: 'Move the source to a folder',
    },
  }),
  fallback: usedIf(
    ({ ifExists }: { ifExists: string }) => ifExists === 'move_file',
    group('', fallbackSettings, {
      label: 'Move to folder',
      about: 'Says where `move_file` puts a file whose name is taken at the destination.',
    }),
  ),
};

type Settings = SettingsOf<typeof targetSettings>;
type Context = EntryContext<Settings>;

export const fallbackEffects = ({ ifExists, fallback }: Settings): Effect[] =>
  ifExists === 'move_file' ? [writesFile(fallback.folder)] : [];

export async function requireFallback({ settings: { ifExists, fallback }, files }: Context): Promise<void> {
  if (ifExists === 'move_file') await requireFolder(files, files.resolve(fallback.folder), fallback.createsFolder);
}

/** A name like `target` that no file has, even if many files need one within a millisecond. */
async function freeName(files: FileSystem, target: string, mask: string, beforeExtension: boolean): Promise<string> {
  const first = stamped(target, mask, beforeExtension);
  let name = first;
  for (let number = 1; await files.exists(name); number++) name = stamped(first, `'_${number}'`, beforeExtension);
  return name;
}

/** Where a file goes when `target` is taken. Gives undefined if it stays where it is. */
export async function otherTarget({ settings, files }: Context, target: string): Promise<string | undefined> {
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

export function stampedTarget({ settings }: Context, transfer: Transfer): string {
  const shortName = stamped(basename(transfer.name), maskOf(settings.stamp), settings.stampsBeforeExtension);
  return joinPath(settings.flattens ? transfer.folder : dirname(targetOf(transfer)), shortName);
}
