import { choice, newField, text, type SettingsOf } from '../../../sdk/index.js';
import type { Field } from '../../../values/field.js';
import { cellParser } from '../../../values/parse.js';
import { trims } from '../../../values/text.js';
import type { Value } from '../../../values/value.js';
import { declaredField, fieldSettings } from '../field-settings.js';

/** A field that is read from a piece of another's text. */
export const pieceSettings = {
  ...fieldSettings,
  name: newField('name', { label: 'New field' }),
  nullIf: text('nullif', { label: 'Null if', about: 'A part with this text gives null.' }),
  ifNull: text('ifnull', { label: 'Default', about: 'The text to use when the part is missing or empty.' }),
  trim: choice('trimtype', trims, { label: 'Trim type', otherwise: 'none' }),
};

type Piece = SettingsOf<typeof pieceSettings>;

export const pieceField = (piece: Piece): Field => declaredField(piece, { trim: piece.trim });

export const pieceParser = (piece: Piece): ((text: string | null) => Value) => cellParser(pieceField(piece), piece);
