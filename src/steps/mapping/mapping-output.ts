import { defineStep, fromSettings } from '../../sdk/index.js';

export default defineStep({
  type: 'MappingOutput',
  name: 'Mapping output specification',
  kind: 'map',
  summary: 'Gives its rows to the Mapping step that runs this transformation.',
  settings: {},
  flow: fromSettings,
  keepsLazy: true,
  stateless: () => (row) => row,
});
