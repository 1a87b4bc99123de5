import { defineStep, expanded, list, rowForRow, type PureContext } from '../../sdk/index.js';
import { joined } from '../../values/layout.js';
import { parser } from '../../values/parse.js';
import type { Row } from '../../values/value.js';
import { addValues } from '../shared/added-values.js';
import { injectable, newFieldSettings, trimSetting, variableFields } from '../shared/field-settings.js';

export default defineStep({
  type: 'GetVariable',
  name: 'Get variables',
  kind: 'transform',
  traits: ['ignores batches', 'has independent copies'],
  summary: 'Adds the values of variables to each row, or outputs them as one row if the step has no input.',
  settings: {
    fields: list(
      'fields/field',
      injectable(
        {
          ...newFieldSettings,
          value: expanded('variable', {
            label: 'Variable',
            about: 'The text to read the value from, such as `${NAME}`. It may hold several variables.',
          }),
          trim: trimSetting,
        },
        {
          name: 'FIELDNAME',
          value: 'VARIABLE',
          type: 'FIELDTYPE',
          mask: 'FIELDFORMAT',
          length: 'FIELDLENGTH',
          precision: 'FIELDPRECISION',
          currency: 'CURRENCY',
          decimal: 'DECIMAL',
          grouping: 'GROUP',
          trim: 'TRIMTYPE',
        },
      ),
      { label: 'Fields', getFields: { from: 'variables', name: 'name', value: 'variable', type: 'type' } },
    ),
  },
  flow: rowForRow,
  keepsLazy: true,
  layout: ({ settings, input }) => input.add(...variableFields(settings.fields)),
  stateless: (context) => (context.input.size ? valueAdder(context) : undefined),
  create(context) {
    // A bad value must fail the step at its own row too, and an error here would wait for a row to come.
    let add: ((row: Row) => Row) | undefined;
    return addValues(context.step, (row) => (add ??= valueAdder(context))(row));
  },
});

function valueAdder({
  settings,
  input,
  output,
}: PureContext<{ fields: { value: string }[] }, unknown>): (row: Row) => Row {
  const values = settings.fields.map(({ value }, i) => parser(output.fields[input.size + i])(value));
  return (row) => joined(row, values);
}
