import { defineEntry, flag, onlyIf, path, readsFile, regex, required } from '../../sdk/index.js';
import { filesOf, findExisting } from '../shared/files/selection.js';

export default defineEntry({
  type: 'FOLDER_IS_EMPTY',
  name: 'Check if a folder is empty',
  role: 'condition',
  summary: 'Tests whether a folder has no files. The folders in it do not count.',
  settings: {
    folder: required(path('foldername', { label: 'Folder name' })),
    includesSubfolders: flag('include_subfolders', { label: 'Include subfolders' }),
    wildcard: onlyIf(
      flag('specify_wildcard', { label: 'Limit search to (RegExp)' }),
      regex('wildcard', { label: 'Wildcard (RegExp)', about: 'Only the files whose short names match it count.' }),
    ),
  },
  effects: ({ folder }) => [readsFile(folder)],
  async run({ settings, files, variables, result }) {
    const folder = await findExisting(files, settings.folder);
    if (folder.kind !== 'folder') throw new Error(`${folder.path} is a file, not a folder.`);
    if (variables.get('KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES') === 'Y') result.counters.errors = 1;
    if ((await filesOf(files, folder, settings)).length) return false;

    const contents = await files.list(folder, true);
    result.counters.input = contents.filter(({ kind }) => kind === 'folder').length;
    return true;
  },
});
