import { basename, dirname, join, relative } from 'node:path';
import {
  asOutput,
  flag,
  list,
  path,
  regex,
  type EntryContext,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { localFile, type InputFile } from '../../../io/input-file.js';
import { folderContents } from '../../../io/listing.js';
import { resolvePath } from '../../../io/paths.js';
import { readyFolder } from './disk.js';
import { filesOf, itemsOf, selectionSettings, unlessFromRows } from './selection.js';

/** Spoon marks a plain path with its side and line number. */
function markedPath(tag: string): Setting<string> {
  const setting = path(tag);
  return { ...setting, read: (node, scope) => setting.read(node, scope).replace(/^EMPTY_(SOURCE|DEST)_URL-\d+-/, '') };
}

/** What copying and moving files have in common. */
export const transferSettings = {
  ...selectionSettings,
  items: unlessFromRows(
    list('fields/field', {
      source: markedPath('source_filefolder'),
      destination: asOutput(markedPath('destination_filefolder')),
      wildcard: regex('wildcard'),
    }),
  ),
  destinationIsFile: flag('destination_is_a_file'),
  createsFolder: flag('create_destination_folder'),
  addsToResult: flag('add_result_filesname'),
};

type Line = SettingsOf<typeof transferSettings>['items'][number];

/** The lines of the list that name both ends. */
export function linesOf(context: EntryContext<SettingsOf<typeof transferSettings>>): Line[] {
  return itemsOf(context, 'source', 'destination', 'wildcard').flatMap((line, index) => {
    const { source, destination } = line;
    if (source && destination) return { ...line, destination: context.job.outputNamedBy('A result row', destination) };
    context.log.basic(`Line ${index + 1} is skipped, since its ${source ? 'destination' : 'source'} is empty.`);
    return [];
  });
}

export interface Transfer {
  file: InputFile;
  /** The destination folder, and the path within it. */
  folder: string;
  name: string;
}

/** What goes where for one line of the list: the files, and then any folders, each before the one it is in. */
export async function transfersOf(
  source: InputFile,
  { destination, wildcard }: Line,
  settings: { destinationIsFile: boolean; createsFolder: boolean; isDeep: boolean; takesFolders: boolean },
): Promise<Transfer[]> {
  const target = resolvePath(destination);
  if (settings.destinationIsFile && source.kind === 'folder')
    throw new Error(`The folder ${source.path} cannot become a file.`);
  const isFile = settings.destinationIsFile && localFile(target).kind !== 'folder';
  const folder = readyFolder(isFile ? dirname(target) : target, settings.createsFolder);
  if (source.kind === 'file') return [{ file: source, folder, name: isFile ? basename(target) : source.baseName }];
  const contents = settings.isDeep && settings.takesFolders && !wildcard ? await folderContents(source, true) : [];
  const folders = contents.filter(({ kind }) => kind === 'folder').reverse();
  const files = await filesOf(source, wildcard, settings.isDeep);
  return [...files, ...folders].map((file) => ({ file, folder, name: relative(source.path, file.path) }));
}

export const targetOf = ({ folder, name }: Transfer): string => join(folder, name);
