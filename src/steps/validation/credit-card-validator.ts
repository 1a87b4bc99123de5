import { defineStep, fieldName, flag, fromSettings, newField } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { passesLuhn } from '../../values/luhn.js';
import { digitsOnly } from '../../values/words.js';

/** The first whose start fits decides. Names and messages are data that later steps may test, so they are Kettle's. */
const issuers: [start: RegExp, lengths: number[], name: string, fault: string][] = [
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
  differences: ['A number of under four digits is not valid, where Kettle fails.'],
  settings: {
    name: fieldName('fieldname', { label: 'Credit Card field' }),
    dropsNonDigits: flag('onlydigits', {
      label: 'Get only digits',
      about: 'Removes every other character before the number is checked.',
    }),
    resultName: newField('resultfieldname', { label: 'Result fieldname', expands: true }),
    typeName: newField('cardtype', { label: 'Credit card type field', expands: true }),
    faultName: newField('notvalidmsg', {
      label: 'Not valid Message',
      about: 'The new field that says why a number is not valid.',
      expands: true,
    }),
  },
  flow: fromSettings,
  errorCode: 'CreditCardValidator001',
  keepsLazy: true,
  verify({ resultName }) {
    if (!resultName) throw new Error('The result field has no name.');
  },
  layout: ({ settings: { resultName, typeName, faultName }, input }) =>
    input.add(
      field(resultName, 'Boolean'),
      ...[typeName, faultName].filter(Boolean).map((name) => field(name, 'String')),
    ),
  stateless({ settings: { name, dropsNonDigits, typeName, faultName }, input }) {
    const read = input.find(name).readerAs('String');
    return (row) => {
      const text = read(row) ?? '';
      const { type = null, fault = null } = judge(dropsNonDigits ? digitsOnly(text) : text);
      row.push(fault === null);
      if (typeName) row.push(type);
      if (faultName) row.push(fault);
      return row;
    };
  },
});

function judge(number: string): { type?: string; fault?: string } {
  if (!number) return { fault: 'Card number cannot be blank!' };
  if (/[^\d\s.-]/.test(number)) return { fault: 'Credit card number can only contain numbers' };
  const [, lengths, type, fault] = issuers.find(([start]) => start.test(number)) ?? [];
  const isKnown = lengths && /^\d+$/.test(number) && (!lengths.length || lengths.includes(number.length));
  if (number.length >= 4 && passesLuhn(number)) return isKnown ? { type } : {};
  return { fault: isKnown ? `Not a valid ${fault}` : 'This card is not valid!' };
}
