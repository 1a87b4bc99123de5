import { realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import {
  flag,
  group,
  list,
  onlyIf,
  path,
  regex,
  required,
  usedIf,
  type EntryContext,
  type Setting,
} from '../../../sdk/index.js';
import { inputFile, type InputFile } from '../../../io/input-file.js';
import { folderContents, wildcardMatcher } from '../../../io/listing.js';
import { textsOfRow } from '../result-row.js';

export const fromRowsSetting = flag('arg_from_previous', {
  about: "Takes the list from the result rows, whose fields are in the order of the list's columns.",
});

/** A list of files, or of folders with a wildcard each. */
/** A setting that the result rows can take the place of. */
export const unlessFromRows = <T>(setting: Setting<T>): Setting<T> =>
  usedIf(({ fromRows }: { fromRows: boolean }) => !fromRows, setting);

export const itemSettings = { name: required(path('name')), wildcard: regex('filemask') };

export const selectionSettings = {
  items: unlessFromRows(list('fields/field', itemSettings)),
  fromRows: fromRowsSetting,
  isDeep: flag('include_subfolders'),
};

/** An entry's own list, or the result rows read as one, by position. */
export function itemsOf<Key extends string>(
  { settings, result, variables }: EntryContext<{ items: Record<NoInfer<Key>, string>[]; fromRows: boolean }>,
  ...columns: Key[]
): Record<Key, string>[] {
  if (!settings.fromRows) return settings.items;
  return result.rows.map((row) => {
    const texts = textsOfRow(row);
    if (texts.length < columns.length)
      throw new Error(
        `The result rows need ${columns.length} fields (${columns.join(', ')}), but have ${texts.length}.`,
      );
    return Object.fromEntries(columns.map((key, i) => [key, variables.expand(texts[i])])) as Record<Key, string>;
  });
}

export async function existing(name: string): Promise<InputFile> {
  const file = await inputFile(name);
  if (file.kind === 'missing') throw new Error(`${file.path} does not exist.`);
  return file;
}

/** A file itself, or the files in a folder whose short names match. */
export async function filesOf(source: InputFile, wildcard: string, isDeep: boolean): Promise<InputFile[]> {
  if (source.kind !== 'folder') return source.kind === 'file' ? [source] : [];
  const matches = wildcardMatcher(wildcard);
  return (await folderContents(source, isDeep)).filter(({ kind, baseName }) => kind === 'file' && matches(baseName));
}

/** Whether a file was found in `folder` by way of a link to another folder. Such files are never deleted. */
export const isBehindLink = (folder: InputFile, file: InputFile): boolean =>
  file !== folder &&
  realpathSync(dirname(file.path)) !== join(realpathSync(folder.path), relative(folder.path, dirname(file.path)));

/** The tags that narrow the result files down by their short names. */
export const resultFileFilter = onlyIf(
  flag('specify_wildcard'),
  group('', { wildcard: regex('wildcard'), exclusion: regex('wildcardexclude') }),
);
