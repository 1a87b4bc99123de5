import { defineEntry } from '../../sdk/index.js';

export default defineEntry({
  type: 'SUCCESS',
  name: 'Success',
  role: 'support',
  summary: 'Makes the result true and clears its errors.',
  settings: {},
  run: () => true,
});
