import { choice, defineStep, expanded, fieldName, flag, list, required, setVariable, text } from '../../sdk/index.js';
import { fromOneRow, plainText } from '../shared/variable-row.js';

/** How far up each scope sets a variable. A number counts the parent jobs. */
const scopes = { JVM: 'system', PARENT_JOB: 1, GP_JOB: 2, ROOT_JOB: 'root' } as const;

export default defineStep({
  type: 'SetVariable',
  name: 'Set variables',
  kind: 'transform',
  summary:
    'Sets variables from the one row that it gets. The other steps of the same transformation do not see the new values.',
  settings: {
    variables: list(
      'fields/field',
      {
        field: fieldName('field_name', { label: 'Field name' }),
        name: required(text('variable_name', { label: 'Variable name' })),
        scope: choice('variable_type', Object.keys(scopes) as (keyof typeof scopes)[], {
          label: 'Variable scope type',
          otherwise: 'JVM',
          choiceLabels: {
            JVM: 'Whole process',
            PARENT_JOB: 'Parent job',
            GP_JOB: 'Grandparent job',
            ROOT_JOB: 'Root job',
          },
        }),
        fallback: expanded('default_value', {
          label: 'Default value',
          about: 'The variable gets this value if no row arrives.',
        }),
      },
      {
        label: 'Field values',
        getFields: { from: 'input', name: ['field_name', 'variable_name'], sets: { variable_type: 'ROOT_JOB' } },
      },
    ),
    formats: flag('use_formatting', {
      label: 'Apply formatting',
      about: 'Writes numbers and dates with the masks of their fields.',
    }),
  },
  traitsFor: ({ variables }) =>
    variables.some(({ scope }) => scope === 'PARENT_JOB' || scope === 'GP_JOB') ? ['needs a parent job'] : [],
  flow: ({ variables }) => ({ decides: [], sets: variables.map(({ name, field }) => ({ name, from: field })) }),
  keepsLazy: true,
  checkFields: ({ settings, input }) => settings.variables.forEach(({ field }) => input.find(field)),
  create({ settings, input, step }) {
    const set = ({ name, scope, field: source }: (typeof settings.variables)[number], value: string): void => {
      if (!name) throw new Error(`No variable is named for the field "${source}".`);
      setVariable(step.run, scopes[scope], name, value);
      step.variables.set(name, value);
      step.log.basic(`Set variable ${name} to value [${value}]`);
    };

    return fromOneRow(step, {
      onRow(row) {
        for (const each of settings.variables) {
          const column = input.find(each.field);
          set(each, (settings.formats ? column.readerAs('String')(row) : plainText(column, row)) ?? '');
        }
      },
      onNoRow() {
        // A default may refer to a variable of an earlier line.
        for (const each of settings.variables) if (each.fallback) set(each, step.variables.expand(each.fallback));
      },
    });
  },
});
