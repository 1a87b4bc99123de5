import { requireFile } from '../../io/file-system/input-file.js';
import { defineEntry, flag, path, readsFile, required } from '../../sdk/index.js';
import { haveSameBytes } from '../shared/files/operations.js';
import { findExisting } from '../shared/files/selection.js';

/** Kettle never fills in the name. */
const COMMENT = 'Filename [{0}] was added to result filenames';

export default defineEntry({
  type: 'FILE_COMPARE',
  name: 'File compare',
  role: 'condition',
  summary: 'Tests whether two files have the same bytes.',
  settings: {
    first: required(path('filename1', { label: 'File name 1' })),
    second: required(path('filename2', { label: 'File name 2' })),
    addsToResult: flag('add_filename_result', { label: 'Add filename to result' }),
  },
  effects: ({ first, second }) => [readsFile(first), readsFile(second)],
  async run({ settings, files, addResultFile }) {
    const first = await findExisting(files, settings.first);
    const second = await findExisting(files, settings.second);
    requireFile(first);
    requireFile(second);
    const areSame = await haveSameBytes(first, second);
    if (settings.addsToResult) for (const file of [first, second]) addResultFile(file.path, 'GENERAL', COMMENT);
    return areSame;
  },
});
