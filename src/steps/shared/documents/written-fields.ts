import { fieldName, text, type Schema } from '../../../sdk/index.js';
import { fieldSettings, injectable } from '../field-settings.js';

const settings = {
  ...fieldSettings,
  name: fieldName('name', { label: 'Fieldname' }),
  element: text('element', { label: 'Element name', about: "If it is empty, the field's name is used." }),
  nullText: text('nullif', { label: 'Null' }),
};

/** A field that a step writes as XML. The steps share some injection keys, and pass the others in `keys`. */
export const writtenField = <More extends Schema>(
  more: More,
  keys: Partial<Record<keyof typeof settings, string>>,
): typeof settings & More => ({
  ...injectable(settings, {
    type: 'OUTPUT_TYPE',
    mask: 'OUTPUT_FORMAT',
    length: 'OUTPUT_LENGTH',
    precision: 'OUTPUT_PRECISION',
    ...keys,
  }),
  ...more,
});
