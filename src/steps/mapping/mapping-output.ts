import { defineStep } from '../../sdk/index.js';

export default defineStep({
  type: 'MappingOutput',
  summary: 'Where rows leave for the Mapping step that runs this transformation.',
  settings: {},
  keepsLazy: true,
  stateless: () => (row) => row,
});
