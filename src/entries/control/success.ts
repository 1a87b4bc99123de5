import { defineEntry } from '../../engine/define-entry.js';

export default defineEntry({
  type: 'SUCCESS',
  summary: 'Turns the result true and clears its errors.',
  settings: {},
  run: () => true,
});
