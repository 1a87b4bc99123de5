import { defineStep, flag } from '../../sdk/index.js';
import { Layout, picker } from '../../values/layout.js';
import { layoutOfPassed, passedFields } from '../shared/result-rows.js';

export default defineStep({
  type: 'MappingInput',
  summary: 'Where the rows of a Mapping step come in, with all their fields, declared or not.',
  settings: {
    fields: passedFields,
    reorders: flag('fields/select_unspecified', { about: 'Puts the declared fields first, and the rest by name.' }),
  },
  keepsLazy: true,
  takesParentsRows: true,
  layout({ settings: { fields, reorders }, input }) {
    if (!input.size)
      return layoutOfPassed(fields.map((each) => (each.type === 'None' ? { ...each, type: 'String' } : each)));
    if (!reorders) return input;
    const declared = fields.map(({ name }) => input.find(name).field);
    const others = input.fields.filter((field) => !declared.includes(field));
    return new Layout([...declared, ...others.sort((a, b) => (a.name < b.name ? -1 : 1))]);
  },
  create({ settings, input, output, step }) {
    if (!step.input.isConnected) throw new Error('This step gets rows only from a Mapping step that has a path to it.');
    return { row: settings.reorders ? picker(output.names.map((name) => input.indexOf(name))) : (row) => row };
  },
});
