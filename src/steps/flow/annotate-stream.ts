import { defineStep, rowForRow } from '../../sdk/index.js';

export default defineStep({
  type: 'FieldMetadataAnnotation',
  name: 'Annotate stream',
  kind: 'map',
  summary: 'Passes its rows on. Its annotations are only for the Build model entry, which samovar lacks.',
  settings: {},
  flow: rowForRow,
  keepsLazy: true,
  stateless: () => (row) => row,
});
