import { defineStep } from '../../engine/define-step.js';
import { fieldName, flag, list, text } from '../../engine/settings.js';
import { ValueError } from '../../values/value.js';
import { replacementFor, requireListedOnce, withSettled } from './shared/in-place.js';

export default defineStep({
  type: 'SetValueConstant',
  summary: 'Sets fields to fixed values.',
  settings: {
    usesVariables: flag('usevar', { inject: 'USE_VARIABLE' }),
    fields: list('fields/field', {
      name: fieldName('name', { inject: 'FIELD_NAME' }),
      value: text('value', { inject: 'REPLACE_VALUE' }),
      mask: text('mask', { inject: 'REPLACE_MASK' }),
      isEmptyString: flag('set_empty_string', { inject: 'EMPTY_STRING' }),
    }),
  },
  errorCode: 'SVC001',
  keepsLazy: true,
  layout: ({ settings, input }) =>
    withSettled(
      input,
      settings.fields.map(({ name }) => name),
    ),
  stateless({ settings: { fields, usesVariables }, output, step }) {
    if (!fields.length) throw new ValueError('It lists no fields.');
    requireListedOnce(fields.map(({ name }) => name));
    const rules = fields.map((rule) => {
      const { index, field } = output.find(rule.name);
      const value = usesVariables ? step.variables.expand(rule.value) : rule.value;
      return { index, replacement: replacementFor(field, { ...rule, value }) };
    });
    return (row) => {
      for (const { index, replacement } of rules) row[index] = replacement();
      return row;
    };
  },
});
