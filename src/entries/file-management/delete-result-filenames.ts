import { wildcardMatcher } from '../../io/file-system/listing.js';
import { defineEntry, readsFile } from '../../sdk/index.js';
import { matchingResultFiles, resultFileFilter } from '../shared/files/selection.js';

export default defineEntry({
  type: 'DELETE_RESULT_FILENAMES',
  name: 'Delete filenames from result',
  role: 'support',
  summary: 'Takes names off the list of result files. It deletes no files.',
  settings: { filter: resultFileFilter },
  effects: ({ filter }) => (filter ? [readsFile()] : []),
  async run({ settings: { filter }, files, result }) {
    if (!filter) {
      result.files.clear();
      return true;
    }
    const matches = wildcardMatcher(filter.wildcard, filter.exclusion);
    for (const { path } of await matchingResultFiles(files, result, matches)) result.files.delete(path);
    return true;
  },
});
