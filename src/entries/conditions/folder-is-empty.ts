import { defineEntry, flag, onlyIf, path, regex, required } from '../../sdk/index.js';
import { folderContents } from '../../io/listing.js';
import { existing, filesOf } from '../shared/files/selection.js';

export default defineEntry({
  type: 'FOLDER_IS_EMPTY',
  role: 'condition',
  summary: 'Tests whether a folder has no files. Folders in it do not count.',
  settings: {
    folder: required(path('foldername')),
    isDeep: flag('include_subfolders'),
    wildcard: onlyIf(flag('specify_wildcard'), regex('wildcard')),
  },
  async run({ settings, variables, result }) {
    const folder = await existing(settings.folder);
    if (folder.kind !== 'folder') throw new Error(`${folder.path} is a file, not a folder.`);
    if (variables.get('KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES') === 'Y') result.counters.errors = 1;
    if ((await filesOf(folder, settings.wildcard ?? '', settings.isDeep)).length) return false;
    result.counters.input = (await folderContents(folder, true)).filter(({ kind }) => kind === 'folder').length;
    return true;
  },
});
