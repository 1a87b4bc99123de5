// What copying and moving files have in common.
import { dirname } from 'node:path';
import type { FileSystem } from '../../../io/file-system/file-system.js';
import type { InputFile } from '../../../io/file-system/input-file.js';
import { baseNameOf, joinPath, relativePath } from '../../../io/file-system/names.js';
import {
  asOutput,
  flag,
  path,
  readsFile,
  regex,
  writesFile,
  type Effect,
  type EntryContext,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { requireFolder } from './operations.js';
import { fileList, filesOf, itemsOf, listedNames, selectionSettings } from './selection.js';

/** Spoon puts a prefix such as `EMPTY_SOURCE_URL-0-` before a plain path. */
function prefixedPath(tag: string, label: string): Setting<string> {
  const setting = path(tag, { label });
  return { ...setting, read: (node, scope) => setting.read(node, scope).replace(/^EMPTY_(SOURCE|DEST)_URL-\d+-/, '') };
}

export const transferSettings = {
  ...selectionSettings,
  items: fileList({
    source: prefixedPath('source_filefolder', 'File/Folder source'),
    destination: asOutput(prefixedPath('destination_filefolder', 'File/Folder destination')),
    wildcard: regex('wildcard', { label: 'Wildcard (RegExp)' }),
  }),
  destinationIsFile: flag('destination_is_a_file', { label: 'Destination is a file' }),
  createsFolder: flag('create_destination_folder', { label: 'Create destination folder' }),
  addsToResult: flag('add_result_filesname', { label: 'Add files to result files name' }),
};

type Settings = SettingsOf<typeof transferSettings>;
type Line = Settings['items'][number];

export function transferEffects(settings: Settings, removesSource: boolean): Effect[] {
  const sources = listedNames(settings, 'source');
  const changed = [...(removesSource ? sources : []), ...listedNames(settings, 'destination')];
  return [...sources.map(readsFile), ...changed.map(writesFile)];
}

/** The lines of the list that have both a source and a destination. */
export function linesOf(context: EntryContext<Settings>): Line[] {
  return itemsOf(context, 'source', 'destination', 'wildcard').flatMap((line, index) => {
    const { source, destination } = line;
    if (source && destination) return { ...line, destination: context.job.outputNamedBy('A result row', destination) };
    context.log.basic(`Line ${index + 1} is skipped, since its ${source ? 'destination' : 'source'} is empty.`);
    return [];
  });
}

export interface Transfer {
  file: InputFile;
  /** The destination folder. */
  folder: string;
  /** The file's path within that folder. */
  name: string;
}

/** What goes where for one line of the list. The files come first, and then any folders, each before its parent. */
export async function transfersOf(
  files: FileSystem,
  source: InputFile,
  { destination, wildcard }: Line,
  settings: Settings & { takesFolders: boolean },
): Promise<Transfer[]> {
  const { includesSubfolders } = settings;
  const target = files.resolve(destination);
  if (settings.destinationIsFile && source.kind === 'folder')
    throw new Error(`The folder ${source.path} cannot become a file.`);
  const isFile = settings.destinationIsFile && (await files.stat(target)).kind !== 'folder';
  const folder = await requireFolder(files, isFile ? dirname(target) : target, settings.createsFolder);
  if (source.kind === 'file') return [{ file: source, folder, name: isFile ? baseNameOf(target) : source.baseName }];

  const contents = includesSubfolders && settings.takesFolders && !wildcard ? await files.list(source, true) : [];
  const subfolders = contents.filter(({ kind }) => kind === 'folder').reverse();
  const matching = await filesOf(files, source, { wildcard, includesSubfolders });
  return [...matching, ...subfolders].map((file) => ({ file, folder, name: relativePath(source.path, file.path) }));
}

export const targetOf = ({ folder, name }: Transfer): string => joinPath(folder, name);
