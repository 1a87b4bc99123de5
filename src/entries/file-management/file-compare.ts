import { defineEntry, flag, path, required } from '../../sdk/index.js';
import { haveSameBytes } from '../shared/files/disk.js';
import { existing } from '../shared/files/selection.js';

/** Kettle never fills in the name. */
const COMMENT = 'Filename [{0}] was added to result filenames';

export default defineEntry({
  type: 'FILE_COMPARE',
  role: 'condition',
  summary: 'Tests whether two files have the same bytes.',
  settings: {
    first: required(path('filename1')),
    second: required(path('filename2')),
    addsToResult: flag('add_filename_result'),
  },
  async run({ settings, addResultFile }) {
    const [first, second] = [await existing(settings.first), await existing(settings.second)];
    const areSame = await haveSameBytes(first, second);
    if (settings.addsToResult) for (const file of [first, second]) addResultFile(file.path, 'GENERAL', COMMENT);
    return areSame;
  },
});
