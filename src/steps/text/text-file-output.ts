import { defineStep } from '../../engine/define-step.js';
import { textOutput } from './shared/text-output.js';

export default defineStep({
  type: 'TextFileOutput',
  writes: () => true,
  summary: 'Writes rows to a delimited or fixed-width text file.',
  ...textOutput,
});
