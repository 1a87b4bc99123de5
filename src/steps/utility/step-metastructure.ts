import { defineStep, flag, newField, onlyIf, type StepStatus } from '../../sdk/index.js';
import { field, type Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';

const fixedPrecisions: Partial<Record<Field['type'], number>> = { Integer: 0, Binary: 0, Boolean: -1, String: -1 };

export default defineStep({
  type: 'StepMetastructure',
  name: 'Metadata structure of stream',
  kind: 'aggregate',
  summary: 'Outputs one row for each field of its input, which describes that field.',
  differences: [
    'The fields of an error hop have an `Origin`, where Kettle gives none. A value that Group by picks has none, where Kettle keeps that of its subject.',
  ],
  settings: {
    countName: onlyIf(
      flag('outputRowcount', { label: 'Output row count' }),
      newField('rowcountField', { label: 'Field for row count' }),
    ),
  },
  flow: () => ({ keeps: [] }),
  keepsLazy: true,
  layout: ({ settings: { countName } }) =>
    Layout.empty.add(
      field('Position', 'Integer'),
      ...['Fieldname', 'Comments', 'Type'].map((name) => field(name, 'String')),
      ...['Length', 'Precision'].map((name) => field(name, 'Integer')),
      field('Origin', 'String'),
      ...(countName === undefined ? [] : [field(countName, 'Integer')]),
    ),
  create: ({ settings, input, step }) => ({
    batch: () => undefined,
    async end() {
      const { read } = step.counters;
      if (!read) return;
      const count = settings.countName === undefined ? [] : [read];
      await step.send(
        input.fields.map((each, i) => {
          const precision = fixedPrecisions[each.type] ?? each.precision;
          return [
            i + 1,
            each.name,
            each.comments || null,
            each.type,
            each.length,
            precision,
            each.origin === '' ? null : originOf(each, step.status),
            ...count,
          ];
        }),
      );
    },
  }),
});

/** Follows the hops back to the first step that outputs the field in this form. */
function originOf(wanted: Field, step: StepStatus): string {
  const isAlike = (other: Field): boolean =>
    (['name', 'length', 'origin'] as const).every((detail) => other[detail] === wanted[detail]);
  const previous = step.inputHops.find(({ layout }) => layout?.fields.some(isAlike))?.from;
  return previous ? originOf(wanted, previous) : step.name;
}
