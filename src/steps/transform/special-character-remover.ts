import { choice, defineStep, integer, newField, required, text, type SettingsOf } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { javaRegex } from '../../values/regex.js';
import { ValueError } from '../../values/value.js';

const NOT_ASCII = '[^\\x00-\\x7F]';

/** By the words that the file has for each algorithm: the pattern of what is removed, given the step's own text. */
const patterns = {
  'Remove all the Special Characters other than A-Z,a-z,0-9 keep the white-spaces': () => '[^A-Za-z0-9\\s]',
  'Remove all the Special Characters other than A-Z,a-z,0-9 including white-spaces': () => '[^A-Za-z0-9]',
  // As in Kettle, it also removes the codes from 128 to 255.
  'Remove anything outside ASCII code 0 to 255': () => NOT_ASCII,
  'Remove Unicode Block': () => NOT_ASCII,
  'Keep Unicode Block, remove the rest': () => '[\\x00-\\x7F]',
  'Keep A-Z,a-z,0-9 and ADD Exceptions': (own: string) =>
    `[^A-Za-z0-9\\\\${own.slice(1, -1).replaceAll('\\', '\\\\')}]`,
  'Custom Regular Expression': (own: string) => own,
};

const algorithms = Object.keys(patterns) as (keyof typeof patterns)[];

const schema = {
  place: integer('inputDropDataIndex', {
    label: 'Input field number',
    default: 0,
    about: 'As in Kettle, the field is taken by its place in the row, from 0.',
  }),
  algorithm: choice('algoBoxItemsSelected', algorithms, { label: 'Algorithm', otherwise: algorithms[0] }),
  own: text('customCode', {
    label: 'Custom code',
    about: 'The regular expression, or the exceptions between square brackets.',
  }),
  resultField: required(newField('outputfield', { label: 'Output field' })),
};

const regexOf = ({ algorithm, own }: SettingsOf<typeof schema>): RegExp =>
  javaRegex(patterns[algorithm](own), { global: true });

export default defineStep({
  type: 'SpChR',
  name: 'Special character remover',
  kind: 'map',
  summary: "Adds a field's text without some kinds of character.",
  differences: ['A null stays null, where Kettle fails.'],
  settings: schema,
  flow: () => ({ reads: 'all', decides: [] }),
  keepsLazy: true,
  verify: (settings) => void regexOf(settings),
  layout: ({ settings, input }) => input.add(field(settings.resultField, 'String', { trim: 'both' })),
  stateless({ settings, input }) {
    const { place } = settings;
    if (place < 0 || place >= input.size) throw new ValueError(`The stream has no field number ${place}.`);
    const read = input.columns[place].readerAs('String');
    const regex = regexOf(settings);
    return (row) => {
      row.push(read(row)?.replace(regex, '') ?? null);
      return row;
    };
  },
});
