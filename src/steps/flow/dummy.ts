import { defineStep } from '../../sdk/index.js';

export default defineStep({
  type: 'Dummy',
  summary: 'Passes rows on unchanged.',
  settings: {},
  keepsLazy: true,
  takesAnyLayout: true,
  needs: (_, later) => later,
  stateless: () => (row) => row,
});
