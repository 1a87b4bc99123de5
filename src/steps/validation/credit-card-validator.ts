import { defineStep, fieldName, flag, newField, rowForRow } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { passesLuhn } from '../../values/luhn.js';
import { digitsOnly } from '../../values/words.js';
import { requireResultName } from '../shared/result-field.js';

/** The first issuer whose prefix matches is used. The names and messages are Kettle's own, because later steps may test them. */
const issuers: [prefix: RegExp, lengths: number[], name: string, messageEnd: string][] = [
  [/^(4903|4905|4911|4936|6333|6759)/, [16, 18, 19], 'Switch', 'number for SWITCH'],
  [/^(6304|6706|6771|6709)/, [16, 17, 18, 19], 'Laser', 'LASER'],
  [/^4/, [13, 16], 'Visa', 'number for Visa.'],
  [/^5[1-5]/, [16], 'Mastercard', 'number for Mastercard.'],
  [/^3[47]/, [15], 'American Express', 'number for American Express.'],
  [/^(2014|2149)/, [15], 'En Route', 'number for En Route.'],
  [/^(3[68]|30[0-5])/, [14], "Diner's CLub/Carte Blanche", 'number for Diners CLub/Carte Blanche.'],
  [/^6011/, [16], 'Discover', 'number for Discover'],
  [/^3/, [16], 'JCB1', 'number for JCB1'],
  [/^(2131|1800)/, [15], 'JCB2', 'number for JCB2'],
  [/^5610/, [16], 'BankCard', 'number for BankCard'],
  [/^(5018|5020|5038|6761|6763)/, [12, 13, 14, 15, 16, 17, 18, 19], 'Maestro', 'number for MAESTRO'],
  [/^(6334|6767)/, [16, 18, 19], 'Solo', 'number for SOLO'],
  [/^(192|122)/, [], 'Airplus', 'AIRPLUS'],
  [/^8699/, [15], 'Voyager', 'VOYAGER'],
];

export default defineStep({
  type: 'CreditCardValidator',
  name: 'Credit card validator',
  kind: 'map',
  summary: "Tells whether a field holds a valid card number, and the card's type.",
  differences: ['A number with fewer than four digits is reported as not valid. Kettle fails.'],
  settings: {
    name: fieldName('fieldname', { label: 'Credit Card field' }),
    dropsNonDigits: flag('onlydigits', {
      label: 'Get only digits',
      about: 'Removes every other character before the number is checked.',
    }),
    resultName: newField('resultfieldname', { label: 'Result fieldname', expands: true }),
    typeName: newField('cardtype', { label: 'Credit card type field', expands: true }),
    messageName: newField('notvalidmsg', {
      label: 'Not valid Message',
      about: 'The new field that says why a number is not valid.',
      expands: true,
    }),
  },
  flow: rowForRow,
  errorCode: 'CreditCardValidator001',
  errorField: ({ resultName }) => resultName,
  keepsLazy: true,
  verify({ resultName }) {
    requireResultName(resultName);
  },
  layout: ({ settings: { resultName, typeName, messageName }, input }) =>
    input.add(
      field(resultName, 'Boolean'),
      ...[typeName, messageName].filter(Boolean).map((name) => field(name, 'String')),
    ),
  stateless({ settings: { name, dropsNonDigits, typeName, messageName }, input }) {
    const read = input.find(name).readerAs('String');
    return (row) => {
      const text = read(row) ?? '';
      const { type = null, message = null } = validate(dropsNonDigits ? digitsOnly(text) : text);
      row.push(message === null);
      if (typeName) row.push(type);
      if (messageName) row.push(message);
      return row;
    };
  },
});

function validate(number: string): { type?: string; message?: string } {
  if (!number) return { message: 'Card number cannot be blank!' };
  if (/[^\d\s.-]/.test(number)) return { message: 'Credit card number can only contain numbers' };

  const [, lengths, type, messageEnd] = issuers.find(([prefix]) => prefix.test(number)) ?? [];
  const isKnown = lengths && /^\d+$/.test(number) && (!lengths.length || lengths.includes(number.length));
  if (number.length >= 4 && passesLuhn(number)) return isKnown ? { type } : {};
  return { message: isKnown ? `Not a valid ${messageEnd}` : 'This card is not valid!' };
}
