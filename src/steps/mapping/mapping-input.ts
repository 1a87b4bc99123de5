import { defineStep, flag, fromSettings, readsParentRows } from '../../sdk/index.js';
import { Layout, picker } from '../../values/layout.js';
import { layoutOfPassed, passedFields } from '../shared/result-rows.js';

export default defineStep({
  type: 'MappingInput',
  name: 'Mapping input specification',
  kind: 'map',
  traits: ['ignores batches'],
  summary:
    'Takes in the rows of the Mapping step that runs this transformation, with all their fields, declared or not.',
  differences: [
    'If a field is renamed to a name that is taken, unspecified fields can still be included. Kettle crashes.',
  ],
  settings: {
    fields: passedFields,
    reorders: flag('fields/select_unspecified', {
      label: 'Include unspecified fields, ordered by name',
      about: 'Puts the declared fields first, and then the others in the order of their names.',
    }),
  },
  flow: fromSettings,
  effects: () => [readsParentRows],
  keepsLazy: true,
  layout({ settings: { fields, reorders }, input }) {
    if (!input.size)
      return layoutOfPassed(fields.map((each) => (each.type === 'None' ? { ...each, type: 'String' } : each)));
    if (!reorders) return input;
    const declared = fields.map(({ name }) => input.find(name).field);
    const others = input.fields.filter((field) => !declared.includes(field));
    return new Layout([...declared, ...others.sort((a, b) => (a.name < b.name ? -1 : 1))]);
  },
  prepare({ step }) {
    if (!step.input.isConnected) throw new Error('This step gets rows only from a Mapping step that has a path to it.');
  },
  stateless: ({ settings, input, output }) =>
    settings.reorders ? picker(output.names.map((name) => input.indexOf(name))) : (row) => row,
});
