import { basename, dirname, join, relative } from 'node:path';
import { expanded, flag, list, path } from '../../../engine/settings.js';
import type { InputFile } from '../../../files/input-file.js';
import { folderContents } from '../../../files/listing.js';
import { resolvePath } from '../../../files/paths.js';
import { readyFolder } from './disk.js';
import { filesOf, selectionSettings } from './selection.js';

/** What copying and moving files have in common. */
export const transferSettings = {
  ...selectionSettings,
  items: list('fields/field', {
    source: path('source_filefolder'),
    destination: path('destination_filefolder'),
    wildcard: expanded('wildcard'),
  }),
  destinationIsFile: flag('destination_is_a_file'),
  createsFolder: flag('create_destination_folder'),
  addsToResult: flag('add_result_filesname'),
};

export interface Transfer {
  file: InputFile;
  /** The destination folder, and the path within it. */
  folder: string;
  name: string;
}

/** What goes where for one line of the list: the files, and then any folders, each before the one it is in. */
export async function transfersOf(
  source: InputFile,
  { destination, wildcard }: { destination: string; wildcard: string },
  settings: { destinationIsFile: boolean; createsFolder: boolean; isDeep: boolean; takesFolders: boolean },
): Promise<Transfer[]> {
  const target = resolvePath(destination);
  if (settings.destinationIsFile && source.kind === 'folder')
    throw new Error(`The folder ${source.path} cannot become a file.`);
  const folder = readyFolder(settings.destinationIsFile ? dirname(target) : target, settings.createsFolder);
  if (source.kind === 'file')
    return [{ file: source, folder, name: settings.destinationIsFile ? basename(target) : source.baseName }];
  const contents = settings.isDeep && settings.takesFolders && !wildcard ? await folderContents(source, true) : [];
  const folders = contents.filter(({ kind }) => kind === 'folder').reverse();
  const files = await filesOf(source, wildcard, settings.isDeep);
  return [...files, ...folders].map((file) => ({ file, folder, name: relative(source.path, file.path) }));
}

export const targetOf = ({ folder, name }: Transfer): string => join(folder, name);
