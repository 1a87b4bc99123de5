import { flag, newField } from '../../../sdk/index.js';
import { fieldSettings, trimSetting } from '../field-settings.js';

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
