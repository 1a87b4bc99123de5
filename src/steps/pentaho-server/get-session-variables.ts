import { defineStep, expanded, list, required, rowForRow } from '../../sdk/index.js';
import { joined } from '../../values/layout.js';
import { parser } from '../../values/parse.js';
import type { Row } from '../../values/value.js';
import { addValues } from '../shared/added-values.js';
import { newFieldSettings, trimSetting, variableFields } from '../shared/field-settings.js';
import { sessionDifference, sessionVariable } from '../shared/session-variables.js';

export default defineStep({
  type: 'GetSessionVariableStep',
  name: 'Get session variables',
  kind: 'transform',
  summary: 'Adds the values of session variables to each row, or outputs them as one row if the step has no input.',
  differences: [sessionDifference],
  settings: {
    fields: list(
      'fields/field',
      {
        ...newFieldSettings,
        value: required(expanded('variable', { label: 'Variable name' })),
        trim: trimSetting,
        fallback: expanded('default_value', { label: 'Default value' }),
      },
      { label: 'Fields' },
    ),
  },
  flow: rowForRow,
  keepsLazy: true,
  layout: ({ settings, input }) => input.add(...variableFields(settings.fields)),
  create({ settings, input, output, step }) {
    const readValues = (): Row =>
      settings.fields.map(({ value, fallback }, i) =>
        parser(output.fields[input.size + i])(step.variables.get(sessionVariable(value)) ?? fallback),
      );
    let values: Row | undefined;
    return addValues(step, (row) => joined(row, (values ??= readValues())));
  },
});
