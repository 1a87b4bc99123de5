import type { InputFile } from '../../io/file-system/input-file.js';
import { isWanted, wildcardMatcher } from '../../io/file-system/listing.js';
import { relativePath } from '../../io/file-system/names.js';
import {
  choice,
  defineEntry,
  flag,
  path,
  readsFile,
  regex,
  required,
  usedIf,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { haveSameBytes } from '../shared/files/operations.js';
import { findExisting } from '../shared/files/selection.js';

const schema = {
  first: required(path('filename1', { label: 'File/Folder name 1' })),
  second: required(path('filename2', { label: 'File/Folder name 2' })),
  includesSubfolders: flag('include_subfolders', { label: 'Include subfolders' }),
  scope: choice('compareonly', ['all', 'only_files', 'only_folders', 'specify'], {
    label: 'Compare',
    otherwise: 'all',
    about: 'With `specify`, only the names that match the wildcard are compared.',
  }),
  wildcard: usedIf(
    ({ scope }: { scope: string }) => scope === 'specify',
    regex('wildcard', { label: 'Wildcard (RegExp)' }),
  ),
  comparesSize: flag('compare_filesize', { label: 'Compare file size' }),
  comparesBytes: flag('compare_filecontent', { label: 'Compare file content' }),
};

const wantedByScope = { all: 'all', only_files: 'files', only_folders: 'folders', specify: 'all' } as const;

/** What is to be compared in a folder, by its path within the folder. */
async function contentsOf(
  { settings, files }: EntryContext<SettingsOf<typeof schema>>,
  folder: InputFile,
): Promise<Map<string, InputFile>> {
  const matches = wildcardMatcher(settings.scope === 'specify' ? settings.wildcard : '');
  const all = await files.list(folder, settings.includesSubfolders);
  const compared = all.filter((file) => isWanted(file, wantedByScope[settings.scope]) && matches(file.baseName));
  return new Map(compared.map((file) => [relativePath(folder.path, file.path), file]));
}

export default defineEntry({
  type: 'FOLDERS_COMPARE',
  name: 'Compare folders',
  role: 'condition',
  summary: 'Tests whether two folders hold the same names, and optionally the same sizes or bytes.',
  differences: ['Files are paired by their paths within the folders. Kettle pairs them by short name alone.'],
  settings: schema,
  effects: ({ first, second }) => [readsFile(first), readsFile(second)],
  async run(context) {
    const { settings, files, log } = context;
    const first = await findExisting(files, settings.first);
    const second = await findExisting(files, settings.second);
    if (first.kind !== second.kind) {
      log.error(`The ${first.kind} ${first.path} cannot be compared with the ${second.kind} ${second.path}.`);
      return false;
    }
    if (first.kind === 'file') return haveSameBytes(first, second);

    const left = await contentsOf(context, first);
    const right = await contentsOf(context, second);
    if (left.size !== right.size) return false;
    for (const [name, file] of left) {
      const other = right.get(name);
      if (other?.kind !== file.kind) return false;
      if (file.kind === 'folder') continue;
      if (settings.comparesSize && file.size !== other.size) return false;
      if (settings.comparesBytes && !(await haveSameBytes(file, other))) return false;
    }
    return true;
  },
});
