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
import { replacementFor, settling, withSettled, type Replacement } from '../shared/editing/in-place.js';

const settings = {
  byField: flag('selectFields', { inject: 'SELECT_FIELDS' }),
  byType: flag('selectValuesType', { inject: 'SELECT_VALUES_TYPE' }),
  all: group('', {
    value: expanded('replaceAllByValue', { inject: 'REPLACE_ALL_BY_VALUE' }),
    mask: expanded('replaceAllMask', {
      inject: 'REPLACE_ALL_MASK',
      about: 'For dates alone.',
    }),
    isEmptyString: flag('setEmptyStringAll', {
      inject: 'SET_EMPTY_STRING_ALL',
    }),
  }),
  types: list('valuetypes/valuetype', {
    type: valueType('name', { inject: 'TYPE_NAME' }),
    value: expanded('value', { inject: 'TYPE_REPLACE_VALUE' }),
    mask: expanded('mask', { inject: 'TYPE_REPLACE_MASK' }),
    isEmptyString: flag('set_type_empty_string', {
      inject: 'SET_TYPE_EMPTY_STRING',
    }),
  }),
  fields: list('fields/field', {
    name: usedIf(({ byField }: { byField: boolean }) => byField, changedField('name', { inject: 'FIELD_NAME' })),
    value: expanded('value', { inject: 'REPLACE_VALUE' }),
    mask: expanded('mask', { inject: 'REPLACE_MASK' }),
    isEmptyString: flag('set_empty_string', { inject: 'SET_EMPTY_STRING' }),
  }),
};

export default defineStep({
  type: 'IfNull',
  name: 'If field value is null',
  kind: 'map',
  summary: 'Replaces nulls in chosen fields, in the fields of chosen types, or in all.',
  differences: ['Setting an empty string leaves a field of another type null, where Kettle fails in a later step.'],
  settings,
  flow: ({ byField }) => (byField ? {} : { reads: 'all' }),
  errorCode: 'IFNULL001',
  keepsLazy: true,
  checkFields({ settings, output }) {
    // A value for all fields need suit only those that hold a null.
    if (!settings.byField && !settings.byType) return;
    for (const [{ field }, replacement] of replacements(settings, output)) replacementFor(field, replacement)();
  },
  layout: ({ settings, input }) =>
    withSettled(
      input,
      replacements(settings, input).map(([{ field }]) => field.name),
    ),
  stateless({ settings, input, output }) {
    const rules = replacements(settings, output).map(([{ index, field }, replacement]) => ({
      index,
      replacement: replacementFor(field, replacement),
    }));
    return settling(input, output, (row) => {
      for (const { index, replacement } of rules) if (isNull(row[index])) row[index] = replacement();
      return row;
    });
  },
});

function replacements(
  { byField, byType, all, types, fields }: SettingsOf<typeof settings>,
  layout: Layout,
): [Column, Replacement][] {
  if (byField ? !fields.length : byType && !types.length)
    throw new ValueError(`It replaces by ${byField ? 'field' : 'type'}, but lists none.`);
  if (byField) return fields.map((rule) => [layout.find(rule.name), rule]);
  return layout.columns.flatMap((column): [Column, Replacement][] => {
    const { type } = column.field;
    const general = isDateType(type) ? { ...all, isEmptyString: false } : { ...all, mask: '' };
    const rule = byType ? types.findLast((each) => each.type === type) : general;
    return rule ? [[column, rule]] : [];
  });
}
