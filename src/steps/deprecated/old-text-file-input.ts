import { defineTextInput } from '../shared/text/text-input.js';

export default defineTextInput(
  'OldTextFileInput',
  'Reads delimited or fixed-width text files, in which no field spans lines.',
  'old',
);
