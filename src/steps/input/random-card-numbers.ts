import { choice, defineStep, integer, list, newField, type SettingsOf } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { luhnDigit } from '../../values/luhn.js';
import { platform } from '../../values/platform.js';
import { ValueError, type Row } from '../../values/value.js';

/** An issuer with no `lengths` accepts any length. */
const issuers = {
  'American Express': { prefixes: [34, 37], lengths: [15] },
  Diners: { prefixes: [300, 301, 302, 303, 36, 38], lengths: [14] },
  Discover: { prefixes: [6011], lengths: [16] },
  'En Route': { prefixes: [2014, 2149], lengths: [15] },
  JCB1: { prefixes: [2100, 1800], lengths: [15] },
  JCB2: { prefixes: [3088, 3096, 3112, 3158, 3337, 3528], lengths: [16] },
  MasterCard: { prefixes: [51, 52, 53, 54, 55], lengths: [16] },
  Visa: { prefixes: [4539, 4556, 4916, 4532, 4929, 40240071, 4485, 4716, 4], lengths: [13, 16] },
  Voyager: { prefixes: [8699], lengths: [15] },
  Airplus: { prefixes: [192, 122], lengths: [] as number[] },
  BankCard: { prefixes: [56], lengths: [16] },
  Maestro: { prefixes: [5020, 6], lengths: [16] },
  Solo: { prefixes: [6334, 6767], lengths: [16, 18, 19] },
  Switch: { prefixes: [4903, 4905, 4911, 4936, 564182, 633110, 6333, 6759], lengths: [16, 18, 19] },
  Laser: { prefixes: [6304, 6706, 6771, 6709], lengths: [16, 17, 18, 19] },
};

const settings = {
  cards: list(
    'fields/field',
    {
      issuer: choice('cctype', Object.keys(issuers) as (keyof typeof issuers)[], { label: 'Card type' }),
      length: integer('cclen', { label: 'Length' }),
      count: integer('ccsize', { label: 'How many' }),
    },
    { label: 'Generate numbers for cards' },
  ),
  numberName: newField('cardNumberFieldName', { label: 'Credit card number field' }),
  typeName: newField('cardTypeFieldName', { label: 'Credit card type field' }),
  lengthName: newField('cardLengthFieldName', { label: 'Credit card length field' }),
};

export default defineStep({
  type: 'RandomCCNumberGenerator',
  name: 'Generate random credit card numbers',
  kind: 'source',
  summary: 'Outputs random card numbers with valid check digits.',
  settings,
  flow: () => ({ keeps: [] }),
  verify({ cards, numberName }) {
    if (!cards.length || !numberName) throw new Error('It needs card types and a field for the numbers.');
    const invalid = cards.find(({ length, count }) => length < 0 || count < 0);
    if (invalid) throw new Error(`The length and size for ${invalid.issuer} must be whole numbers.`);
  },
  check: ({ settings }) => settings.cards.forEach(requireLength),
  layout: ({ settings: { numberName, typeName, lengthName } }) =>
    Layout.empty.add(
      ...[
        field(numberName, 'String'),
        field(typeName, 'String'),
        field(lengthName, 'Integer', { length: 10, precision: 0 }),
      ].filter(({ name }) => name),
    ),
  create: ({ settings, step }) => ({ run: () => step.send(cardRows(settings, () => step.counters.read++)) }),
});

function* cardRows({ cards, typeName, lengthName }: SettingsOf<typeof settings>, onRow: () => void): Generator<Row> {
  for (const { issuer, length, count } of cards) {
    const { prefixes } = issuers[issuer];
    requireLength({ issuer, length });
    const details = [...(typeName ? [issuer] : []), ...(lengthName ? [length] : [])];
    for (let i = 0; i < count; i++) {
      let digits = String(prefixes[Math.floor(platform.random() * prefixes.length)]);
      while (digits.length < length - 1) digits += Math.floor(platform.random() * 10);
      onRow();
      yield [digits + luhnDigit(digits), ...details];
    }
  }
}

function requireLength({ issuer, length }: { issuer: keyof typeof issuers; length: number }): void {
  const { lengths } = issuers[issuer];
  if (lengths.length && !lengths.includes(length))
    throw new ValueError(`A ${issuer} number has ${lengths.join(' or ')} digits, not ${length}.`);
}
