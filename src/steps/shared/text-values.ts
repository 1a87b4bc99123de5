// The fields of LDAP input and RSS input, which Kettle fills from text without the format that their dialogs ask for.
import { flag, type SettingsOf } from '../../sdk/index.js';
import { field, type Field } from '../../values/field.js';
import { parser } from '../../values/parse.js';
import { trim } from '../../values/text.js';
import { isDateType, type Value } from '../../values/value.js';
import { readFieldSettings } from './documents/read-fields.js';

const { name, type, mask, length, precision, trim: trimming } = readFieldSettings;

export const textValueSettings = {
  name,
  type,
  mask: { ...mask, about: 'It is used only to read a date.' },
  length,
  precision,
  trim: trimming,
  repeats: flag('repeat', { label: 'Repeat', about: 'A missing value is replaced by the value in the row before.' }),
};

type Declared = SettingsOf<typeof textValueSettings>;

export const fieldOf = ({ name, type, length, precision }: Declared): Field => field(name, type, { length, precision });

export function textConverter(declared: Declared): (text: string) => Value {
  const parse = parser({ ...fieldOf(declared), ...(isDateType(declared.type) && { mask: declared.mask }) });
  return (text) => parse(trim(text, declared.trim));
}

/** Makes a function that puts the last value in the place of null, if the field repeats. */
export function repeater({ repeats }: Pick<Declared, 'repeats'>): (value: Value) => Value {
  let last: Value = null;
  return (value) => (last = repeats ? (value ?? last) : value);
}
