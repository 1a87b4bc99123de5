import { defineStep } from '../../sdk/index.js';

export default defineStep({
  type: 'MappingOutput',
  name: 'Mapping output specification',
  kind: 'map',
  summary: 'Gives its rows to the Mapping step that runs this transformation.',
  settings: {},
  flow: () => ({ gives: 'parent rows' }),
  keepsLazy: true,
  stateless: () => (row) => row,
});
