import { defineStep, fromSettings, readsParentRows } from '../../sdk/index.js';
import { layoutOfPassed, passedFields } from '../shared/result-rows.js';

export default defineStep({
  type: 'Injector',
  name: 'Injector',
  kind: 'map',
  summary: 'Passes on the rows that a Single threader or a Metadata injection step streams in.',
  settings: { fields: { ...passedFields, about: 'These fields are put out if no rows are streamed in.' } },
  flow: fromSettings,
  effects: () => [readsParentRows],
  keepsLazy: true,
  layout: ({ settings, input }) => (input.size ? input : layoutOfPassed(settings.fields)),
  stateless: () => (row) => row,
});
