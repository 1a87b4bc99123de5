import { defineStep } from '../../sdk/index.js';
import { textOutput } from '../shared/text/text-output.js';

export default defineStep({
  type: 'TextFileOutput',
  name: 'Text file output',
  kind: 'sink',
  summary: 'Writes rows to a delimited or fixed-width text file.',
  ...textOutput,
  traitsFor: ({ file }) => (file.addsPartition || file.addsCopyNumber ? ['has independent copies'] : []),
});
