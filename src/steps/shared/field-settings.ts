import { choice, integer, newField, text, valueType, type Schema, type SettingsOf } from '../../sdk/index.js';
import { field, type Field } from '../../values/field.js';
import { trims } from '../../values/text.js';

/** The tags with which most steps describe a field that they read or write. */
export const fieldSettings = {
  name: text('name', { label: 'Name' }),
  type: valueType('type', { label: 'Type', default: 'String' }),
  mask: text('format', { label: 'Format', holds: 'mask' }),
  currency: text('currency', { label: 'Currency' }),
  decimal: text('decimal', { label: 'Decimal' }),
  grouping: text('group', { label: 'Group' }),
  length: integer('length', { label: 'Length' }),
  precision: integer('precision', { label: 'Precision' }),
};

/** The same tags, for a field that the step adds. */
export const newFieldSettings = { ...fieldSettings, name: newField('name', { label: 'Name' }) };

/** The expected form of a flag that is read as text, because a missing tag does not mean N. */
export const yesOrNo = { form: /^(y|yes|true|n|no|false)$/i, what: 'Y or N', otherwise: 'N' };

/** How a form offers such a flag. */
export const yesAndNo = { suggestions: ['Y', 'N'], choiceLabels: { Y: 'Yes', N: 'No' } };

export const localeForm = { form: /^[a-z]{2,3}(_[\w#-]*)?$/i, what: 'a locale such as pt_BR', otherwise: 'English' };

export const trimSetting = choice('trim_type', trims, { label: 'Trim type', otherwise: 'none' });

/** The same settings with Kettle's metadata injection keys, which differ from step to step. */
export function injectable<S extends Schema>(schema: S, keys: Partial<Record<keyof S, string>>): S {
  return Object.fromEntries(
    Object.entries(schema).map(([name, setting]) => [name, { ...setting, inject: keys[name] ?? setting.inject }]),
  ) as S;
}

export function declaredField(declared: SettingsOf<typeof fieldSettings>, details: Partial<Field> = {}): Field {
  const { name, type, mask, currency, decimal, grouping, length, precision } = declared;
  return field(name, type, { mask, currency, decimal, grouping, length, precision, ...details });
}

export const trimmedField = (declared: SettingsOf<typeof fieldSettings> & Pick<Field, 'trim'>): Field =>
  declaredField(declared, { trim: declared.trim });

/** The fields that get the values of variables. As in Kettle, one without a length gets that of the longest `value`. */
export function variableFields(declared: (Parameters<typeof trimmedField>[0] & { value: string })[]): Field[] {
  const longest = Math.max(-1, ...declared.filter(({ value }) => value).map(({ value }) => value.length));
  return declared.map((each) => trimmedField({ ...each, length: each.length < 0 ? longest : each.length }));
}
