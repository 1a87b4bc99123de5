import { defineEntry } from '../../engine/define-entry.js';
import { localFile } from '../../files/input-file.js';
import { wildcardMatcher } from '../../files/listing.js';
import { resultFileFilter } from './shared/selection.js';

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
