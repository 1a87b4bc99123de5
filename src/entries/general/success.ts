import { defineEntry } from '../../sdk/index.js';

export default defineEntry({
  type: 'SUCCESS',
  role: 'support',
  summary: 'Turns the result true and clears its errors.',
  settings: {},
  run: () => true,
});
