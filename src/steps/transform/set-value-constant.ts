import { changedField, defineStep, flag, list, rowForRow, text, type SettingsOf } from '../../sdk/index.js';
import type { Variables } from '../../project/variables.js';
import type { Layout } from '../../values/layout.js';
import { namesOf } from '../../values/names.js';
import { ValueError, type Value } from '../../values/value.js';
import { replacementFor, requireListedOnce, withMaterialized } from '../shared/editing/in-place.js';
import { inputNames } from '../shared/get-fields.js';

const settings = {
  usesVariables: flag('usevar', { label: 'Use variable in constant', inject: 'USE_VARIABLE' }),
  fields: list(
    'fields/field',
    {
      name: changedField('name', { label: 'Field', inject: 'FIELD_NAME' }),
      value: text('value', { label: 'Replace by value', inject: 'REPLACE_VALUE' }),
      mask: text('mask', { label: 'Conversion mask (Date)', inject: 'REPLACE_MASK', holds: 'mask' }),
      isEmptyString: flag('set_empty_string', { label: 'Set empty string', inject: 'EMPTY_STRING' }),
    },
    { label: 'Fields', getFields: inputNames },
  ),
};

export default defineStep({
  type: 'SetValueConstant',
  name: 'Set field value to a constant',
  kind: 'map',
  summary: 'Sets fields to fixed values.',
  settings,
  flow: rowForRow,
  errorCode: 'SVC001',
  keepsLazy: true,
  layout: ({ settings, input }) => withMaterialized(input, namesOf(settings.fields)),
  checkFields({ settings, output, variables }) {
    for (const { replacement } of rulesOf(settings, output, variables)) replacement();
  },
  stateless({ settings, output, step }) {
    const rules = rulesOf(settings, output, step.variables);
    return (row) => {
      for (const { index, replacement } of rules) row[index] = replacement();
      return row;
    };
  },
});

function rulesOf(
  { fields, usesVariables }: SettingsOf<typeof settings>,
  output: Layout,
  variables: Variables,
): { index: number; replacement: () => Value }[] {
  if (!fields.length) throw new ValueError('It lists no fields.');
  requireListedOnce(namesOf(fields));
  return fields.map((rule) => {
    const { index, field } = output.find(rule.name);
    const value = usesVariables ? variables.expand(rule.value) : rule.value;
    return { index, replacement: replacementFor(field, { ...rule, value }) };
  });
}
