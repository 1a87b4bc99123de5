import { defineStep, fieldName, list, newField, rowForRow, text } from '../../sdk/index.js';
import { field } from '../../values/field.js';

export default defineStep({
  type: 'NumberRange',
  name: 'Number range',
  kind: 'map',
  summary:
    'Adds the value of the range that a number is in. If several ranges match, their values are joined by commas.',
  settings: {
    name: fieldName('inputField', { label: 'Input field' }),
    resultName: newField('outputField', { label: 'Output field' }),
    otherwise: text('fallBackValue', { label: 'Default value (if no range matches)' }),
    ranges: list(
      'rules/rule',
      {
        lower: text('lower_bound', { label: 'Lower Bound', default: '-Infinity' }),
        upper: text('upper_bound', {
          label: 'Upper Bound',
          about: 'The bound itself is not in the range.',
          default: 'Infinity',
        }),
        label: text('value', { label: 'Value' }),
      },
      { label: 'Ranges (min <= x < max)' },
    ),
  },
  flow: rowForRow,
  errorCode: 'NumberRange001',
  keepsLazy: true,
  verify({ ranges }) {
    const invalid = ranges.flatMap(({ lower, upper }) => [lower, upper]).find((bound) => Number.isNaN(Number(bound)));
    if (invalid) throw new Error(`The bound "${invalid}" is not a number.`);
  },
  layout: ({ settings, input }) => input.add(field(settings.resultName, 'String', { length: 255 })),
  stateless({ settings, input }) {
    const read = input.find(settings.name).readerAs('Number');
    const ranges = settings.ranges
      .filter(({ label }) => label)
      .map(({ lower, upper, label }) => ({ lower: Number(lower), upper: Number(upper), label }));
    return (row) => {
      const value = read(row) ?? NaN;
      let labels = '';
      for (const { lower, upper, label } of ranges)
        if (value >= lower && value < upper) labels += labels ? `,${label}` : label;
      row.push(labels || settings.otherwise || null);
      return row;
    };
  },
});
