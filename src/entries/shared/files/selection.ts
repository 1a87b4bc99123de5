// How entries name their files: in a list, in the result rows, or among the result files.
import type { FileSystem } from '../../../io/file-system/file-system.js';
import type { InputFile } from '../../../io/file-system/input-file.js';
import { wildcardMatcher } from '../../../io/file-system/listing.js';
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
  type Result,
  type Schema,
  type Setting,
  type SettingsOf,
} from '../../../sdk/index.js';
import { textsOfRow } from '../result-row.js';

export const fromRowsSetting = flag('arg_from_previous', {
  label: 'Copy previous results to args',
  about: "Takes the list from the result rows. Their fields must be in the order of the list's columns.",
});

/** Marks a setting that the result rows can take the place of. */
export const unlessFromRows = <T>(setting: Setting<T>): Setting<T> =>
  usedIf(({ fromRows }: { fromRows: boolean }) => !fromRows, setting);

/** An entry's list of files and folders. */
export const fileList = <S extends Schema>(columns: S, label = 'Files/Folders'): Setting<SettingsOf<S>[]> =>
  unlessFromRows(list('fields/field', columns, { label }));

export const itemSettings = {
  name: required(path('name', { label: 'File/Folder' })),
  wildcard: regex('filemask', {
    label: 'Wildcard (RegExp)',
    about: 'In a folder, it must match the whole short name of a file. An empty one takes all files.',
  }),
};

export const selectionSettings = {
  items: fileList(itemSettings),
  fromRows: fromRowsSetting,
  includesSubfolders: flag('include_subfolders', { label: 'Include subfolders' }),
};

interface ListSettings<Column extends string> {
  items: Record<Column, string>[];
  fromRows: boolean;
}

/** The items of an entry's own list, or the result rows, whose fields are taken as the columns by position. */
export function itemsOf<Column extends string>(
  { settings, result, variables }: EntryContext<ListSettings<NoInfer<Column>>>,
  ...columns: Column[]
): Record<Column, string>[] {
  if (!settings.fromRows) return settings.items;
  return result.rows.map((row) => {
    const texts = textsOfRow(row);
    if (texts.length < columns.length)
      throw new Error(
        `The result rows need ${columns.length} fields (${columns.join(', ')}), but have ${texts.length}.`,
      );
    const values = columns.map((column, index) => [column, variables.expand(texts[index])]);
    return Object.fromEntries(values) as Record<Column, string>;
  });
}

/** For `effects`: the names in a column of the list. If the result rows give them, it is one unknown name. */
export function listedNames<Column extends string>(
  { items, fromRows }: ListSettings<NoInfer<Column>>,
  column: Column,
): (string | undefined)[] {
  return fromRows ? [undefined] : items.map((item) => item[column]).filter(Boolean);
}

/** `file` itself, unless it is missing. */
export function requireExisting(file: InputFile): InputFile {
  if (file.kind === 'missing') throw new Error(`${file.path} does not exist.`);
  return file;
}

export const findExisting = async (files: FileSystem, name: string): Promise<InputFile> =>
  requireExisting(await files.find(name));

/** Whether a name leads to a file or folder that exists and can be read. */
export async function isReadable(files: FileSystem, name: string): Promise<boolean> {
  const file = await files.find(name);
  return file.kind !== 'missing' && files.canRead(file);
}

/** A file itself, or the files in a folder whose short names match. */
export async function filesOf(
  files: FileSystem,
  source: InputFile,
  { wildcard = '', includesSubfolders = false } = {},
): Promise<InputFile[]> {
  if (source.kind === 'missing') return [];
  if (source.kind === 'file') return [source];
  const matches = wildcardMatcher(wildcard);
  const contents = await files.list(source, includesSubfolders);
  return contents.filter(({ kind, baseName }) => kind === 'file' && matches(baseName));
}

/** The result files that exist and whose short names match. */
export async function matchingResultFiles(
  files: FileSystem,
  result: Result,
  matches: (name: string) => boolean,
): Promise<InputFile[]> {
  const found = await Promise.all([...result.files.keys()].map((each) => files.stat(each)));
  return found.filter(({ kind, baseName }) => kind !== 'missing' && matches(baseName));
}

/** The settings that select result files by their short names. */
export const resultFileFilter = onlyIf(
  flag('specify_wildcard', { label: 'Limit action to', about: 'Takes only the files whose short names match.' }),
  group('', {
    wildcard: regex('wildcard', { label: 'Wildcard (RegExp)' }),
    exclusion: regex('wildcardexclude', { label: 'Exclude wildcard (RegExp)' }),
  }),
);
