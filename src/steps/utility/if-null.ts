import {
  changedField,
  defineStep,
  expanded,
  flag,
  group,
  list,
  usedIf,
  valueType,
  type SettingsOf,
} from '../../sdk/index.js';
import { isNull } from '../../values/convert.js';
import type { Column, Layout } from '../../values/layout.js';
import { isDateType, ValueError } from '../../values/value.js';
import { replacementFor, materializingFirst, withMaterialized, type Replacement } from '../shared/editing/in-place.js';
import { inputNames } from '../shared/get-fields.js';

const settings = {
  byField: flag('selectFields', { label: 'Select fields', inject: 'SELECT_FIELDS' }),
  byType: flag('selectValuesType', { label: 'Select value type', inject: 'SELECT_VALUES_TYPE' }),
  all: group(
    '',
    {
      value: expanded('replaceAllByValue', {
        label: 'Replace by value',
        about: 'The value for all fields. It is used if neither fields nor types are selected.',
        inject: 'REPLACE_ALL_BY_VALUE',
      }),
      mask: expanded('replaceAllMask', {
        label: 'Mask (Date)',
        about: 'It applies only to Date and Timestamp fields.',
        inject: 'REPLACE_ALL_MASK',
        holds: 'mask',
      }),
      isEmptyString: flag('setEmptyStringAll', { label: 'Set empty string', inject: 'SET_EMPTY_STRING_ALL' }),
    },
    { label: 'Replace null in all fields' },
  ),
  types: usedIf(
    ({ byType }: { byType: boolean }) => byType,
    list(
      'valuetypes/valuetype',
      {
        type: valueType('name', { label: 'Type', inject: 'TYPE_NAME' }),
        value: expanded('value', { label: 'Replace by value', inject: 'TYPE_REPLACE_VALUE' }),
        mask: expanded('mask', { label: 'Conversion mask (Date)', inject: 'TYPE_REPLACE_MASK', holds: 'mask' }),
        isEmptyString: flag('set_type_empty_string', { label: 'Set empty string', inject: 'SET_TYPE_EMPTY_STRING' }),
      },
      { label: 'Value types' },
    ),
  ),
  fields: list(
    'fields/field',
    {
      name: usedIf(
        ({ byField }: { byField: boolean }) => byField,
        changedField('name', { label: 'Field', inject: 'FIELD_NAME' }),
      ),
      value: expanded('value', { label: 'Replace by value', inject: 'REPLACE_VALUE' }),
      mask: expanded('mask', { label: 'Conversion mask (Date)', inject: 'REPLACE_MASK', holds: 'mask' }),
      isEmptyString: flag('set_empty_string', { label: 'Set empty string', inject: 'SET_EMPTY_STRING' }),
    },
    { label: 'Fields', getFields: inputNames },
  ),
};

export default defineStep({
  type: 'IfNull',
  name: 'If field value is null',
  kind: 'map',
  summary: 'Replaces nulls in the listed fields, in the fields of the listed types, or in all fields.',
  differences: ['With "Set empty string", a field that is not a String stays null. Kettle fails in a later step.'],
  traits: ['has independent copies'],
  settings,
  flow: ({ byField }) => ({ reads: byField ? [] : 'all', decides: [] }),
  errorCode: 'IFNULL001',
  keepsLazy: true,
  checkFields({ settings, output }) {
    // A value for all fields has to suit only the fields that hold a null, which the rows decide.
    if (!settings.byField && !settings.byType) return;
    for (const [{ field }, replacement] of replacements(settings, output)) replacementFor(field, replacement)();
  },
  layout: ({ settings, input }) =>
    withMaterialized(
      input,
      replacements(settings, input).map(([{ field }]) => field.name),
    ),
  stateless({ settings, input, output }) {
    const rules = replacements(settings, output).map(([{ index, field }, replacement]) => ({
      index,
      replacement: replacementFor(field, replacement),
    }));
    return materializingFirst(input, output, (row) => {
      for (const { index, replacement } of rules) if (isNull(row[index])) row[index] = replacement();
      return row;
    });
  },
});

function replacements(
  { byField, byType, all, types, fields }: SettingsOf<typeof settings>,
  layout: Layout,
): [Column, Replacement][] {
  if (byField && !fields.length) throw new ValueError('It replaces by field, but lists none.');
  if (!byField && byType && !types.length) throw new ValueError('It replaces by type, but lists none.');

  if (byField) return fields.map((rule) => [layout.find(rule.name), rule]);
  return layout.columns.flatMap((column): [Column, Replacement][] => {
    const { type } = column.field;
    const general = isDateType(type) ? { ...all, isEmptyString: false } : { ...all, mask: '' };
    const rule = byType ? types.findLast((each) => each.type === type) : general;
    return rule ? [[column, rule]] : [];
  });
}
