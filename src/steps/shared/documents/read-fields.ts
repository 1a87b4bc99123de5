import { flag, newField, type SettingsOf } from '../../../sdk/index.js';
import type { Field } from '../../../values/field.js';
import { declaredField, fieldSettings, trimSetting } from '../field-settings.js';

/** A field that a step reads out of a document. */
export const readFieldSettings = {
  ...fieldSettings,
  name: newField('name', { label: 'Name', expands: true }),
  trim: trimSetting,
  repeats: flag('repeat', {
    label: 'Repeat',
    default: true,
    about: 'An empty value is replaced by the value in the row before.',
  }),
};

export const readField = (declared: SettingsOf<typeof readFieldSettings>): Field =>
  declaredField(declared, { trim: declared.trim });
