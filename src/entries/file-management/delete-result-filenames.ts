import { defineEntry } from '../../sdk/index.js';
import { localFile } from '../../io/input-file.js';
import { wildcardMatcher } from '../../io/listing.js';
import { resultFileFilter } from '../shared/files/selection.js';

export default defineEntry({
  type: 'DELETE_RESULT_FILENAMES',
  role: 'support',
  summary: 'Takes names off the list of result files. The files stay.',
  settings: { filter: resultFileFilter },
  run({ settings: { filter }, result: { files } }) {
    const matches = wildcardMatcher(filter?.wildcard ?? '', filter?.exclusion);
    for (const { path, kind, baseName } of [...files.keys()].map(localFile))
      if (!filter || (kind !== 'missing' && matches(baseName))) files.delete(path);
    return true;
  },
});
