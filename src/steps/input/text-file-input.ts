import { defineTextInput } from '../shared/text/text-input.js';

export default defineTextInput('TextFileInput', 'Reads delimited or fixed-width text files.', 'new');
