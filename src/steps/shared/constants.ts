import { flag, text, type SettingsOf } from '../../sdk/index.js';
import { parser } from '../../values/parse.js';
import type { Row } from '../../values/value.js';
import { declaredField, newFieldSettings } from './field-settings.js';

/** A field with a fixed value, which Kettle keeps in the tag `nullif`. */
export const constantSettings = {
  ...newFieldSettings,
  value: text('nullif', { label: 'Value' }),
  isEmptyString: flag('set_empty_string', { label: 'Set empty string' }),
};

export function constantValues(constants: SettingsOf<typeof constantSettings>[]): Row {
  return constants.map((constant) => {
    if (constant.isEmptyString) return constant.type === 'String' ? '' : null;
    return constant.value ? parser(declaredField(constant))(constant.value) : null;
  });
}
