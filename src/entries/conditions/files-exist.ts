import { defineEntry, list, path, readsFile, required } from '../../sdk/index.js';
import { isReadable } from '../shared/files/selection.js';

export default defineEntry({
  type: 'FILES_EXIST',
  name: 'Checks if files exist',
  role: 'condition',
  summary: 'Tests whether all the listed files and folders exist and can be read.',
  settings: {
    items: list('fields/field', { name: required(path('name', { label: 'File/Folder' })) }, { label: 'Files/Folders' }),
  },
  effects: ({ items }) => items.map(({ name }) => readsFile(name)),
  async run({ settings, files, variables, result }) {
    let missing = 0;
    for (const { name } of settings.items) if (!(await isReadable(files, name))) missing++;
    if (variables.get('KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES') === 'Y')
      result.counters.errors = missing;
    return missing === 0;
  },
});
