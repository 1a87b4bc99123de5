import { defineStep } from '../../sdk/index.js';
import { layoutOfPassed, passedFields } from '../shared/result-rows.js';

export default defineStep({
  type: 'Injector',
  summary: 'Passes on the rows that a Single threader or a Metadata injection step streams in.',
  settings: { fields: { ...passedFields, about: 'The layout if no rows are streamed in.' } },
  keepsLazy: true,
  takesParentsRows: true,
  layout: ({ settings, input }) => (input.size ? input : layoutOfPassed(settings.fields)),
  stateless: () => (row) => row,
});
