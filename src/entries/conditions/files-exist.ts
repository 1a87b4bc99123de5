import { defineEntry, list, path, required } from '../../sdk/index.js';
import { inputFile, isAccessible } from '../../io/input-file.js';

export default defineEntry({
  type: 'FILES_EXIST',
  role: 'condition',
  summary: 'Tests whether all of some files or folders are there and can be read.',
  settings: { files: list('fields/field', { name: required(path('name')) }) },
  async run({ settings, variables, result }) {
    const files = await Promise.all(settings.files.map(({ name }) => inputFile(name)));
    const missing = files.filter((file) => file.kind === 'missing' || !isAccessible(file)).length;
    if (variables.get('KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES') === 'Y')
      result.counters.errors = missing;
    return !missing;
  },
});
