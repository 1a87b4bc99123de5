import { defineStep, expanded, flag, list, required, setVariable, text } from '../../sdk/index.js';
import { namesOf } from '../../values/names.js';
import { sessionDifference, sessionVariable } from '../shared/session-variables.js';
import { fromOneRow, plainText } from '../shared/variable-row.js';

export default defineStep({
  type: 'SetSessionVariableStep',
  name: 'Set session variables',
  kind: 'transform',
  summary: 'Sets session variables from the one row that it gets, for the transformations that run later.',
  differences: [sessionDifference],
  settings: {
    fields: list(
      'fields/field',
      {
        name: text('name', { label: 'Field name', names: 'field' }),
        variable: required(expanded('variable', { label: 'Variable name' })),
        fallback: expanded('default_value', {
          label: 'Default value',
          about: 'The variable gets this value if no row arrives, or if the row lacks the field.',
        }),
      },
      { label: 'Variables', getFields: { from: 'input', name: ['name', 'variable'] } },
    ),
    formats: flag('use_formatting', {
      label: 'Apply formatting',
      about: 'Writes numbers and dates with the masks of their fields.',
    }),
  },
  flow: ({ fields }) => ({
    reads: namesOf(fields),
    decides: [],
    sets: fields.map(({ name, variable }) => ({ name: sessionVariable(variable), from: name })),
  }),
  keepsLazy: true,
  verify({ fields }) {
    if (fields.some(({ variable }) => !variable)) throw new Error('A session variable has no name.');
  },
  create({ settings: { fields, formats }, input, step }) {
    const set = (name: string, value: string | null): void =>
      setVariable(step.run, 'root', sessionVariable(name), value ?? undefined);
    return fromOneRow(step, {
      onRow(row) {
        for (const { name, variable, fallback } of fields) {
          const column = input.has(name) && input.find(name);
          if (!column) set(variable, fallback);
          else set(variable, formats ? column.readerAs('String')(row) : plainText(column, row));
        }
      },
      onNoRow: () => fields.forEach(({ variable, fallback }) => set(variable, fallback || null)),
    });
  },
});
