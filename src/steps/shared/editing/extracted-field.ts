import { choice, newField, text, type SettingsOf } from '../../../sdk/index.js';
import { cellParser } from '../../../values/parse.js';
import { trims } from '../../../values/text.js';
import type { Value } from '../../../values/value.js';
import { fieldSettings, trimmedField } from '../field-settings.js';

/** A new field whose value is a part of another field's text. */
export const extractedFieldSettings = {
  ...fieldSettings,
  name: newField('name', { label: 'New field' }),
  nullIf: text('nullif', { label: 'Null if', about: 'A part with this text gives null.' }),
  ifNull: text('ifnull', { label: 'Default', about: 'The text to use when the part is missing or empty.' }),
  trim: choice('trimtype', trims, { label: 'Trim type', otherwise: 'none' }),
};

type ExtractedField = SettingsOf<typeof extractedFieldSettings>;

export const extractedFieldParser = (extracted: ExtractedField): ((text: string | null) => Value) =>
  cellParser(trimmedField(extracted), extracted);
