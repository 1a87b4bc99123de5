import {
  defineStep,
  expanded,
  fieldName,
  flag,
  group,
  labelled,
  newField,
  onlyIf,
  refused,
  rowForRow,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { isMailAddress } from '../../values/mail-address.js';
import { ValueError } from '../../values/value.js';
import { requireResultName } from '../shared/result-field.js';

/** These are Kettle's own messages, because later steps may test them. */
const errorMessage = (address: string): string =>
  address ? `Malformed address ${address}!` : 'Email address is empty!';

export default defineStep({
  type: 'MailValidator',
  name: 'Mail validator',
  kind: 'map',
  summary: 'Tells whether a field holds a well-formed e-mail address.',
  settings: {
    name: fieldName('emailfield', { label: 'email fieldname' }),
    resultName: newField('resultfieldname', { label: 'Result fieldname', expands: true }),
    answers: onlyIf(
      flag('ResultAsString', { label: 'Result is a string' }),
      group('', {
        valid: expanded('emailValideMsg', { label: 'Email is valid', about: 'The result for a valid address.' }),
        invalid: expanded('emailNotValideMsg', {
          label: 'Email is not valid',
          about: 'The result for an address that is not valid.',
        }),
      }),
    ),
    errorName: newField('errorsFieldName', { label: 'Errors field', expands: true }),
    asksServer: labelled('SMTP check', refused('smtpCheck', "asking the domain's mail server")),
  },
  flow: rowForRow,
  errorCode: 'MailValidator001',
  errorField: ({ resultName }) => resultName,
  keepsLazy: true,
  verify({ resultName }) {
    requireResultName(resultName);
  },
  layout: ({ settings: { resultName, answers, errorName }, input }) =>
    input.add(
      answers ? field(resultName, 'String', { length: 100 }) : field(resultName, 'Boolean'),
      ...(errorName ? [field(errorName, 'String', { length: 100 })] : []),
    ),
  stateless({ settings: { name, answers, errorName }, input }) {
    if (answers && !(answers.valid && answers.invalid)) throw new ValueError('A result as text needs both messages.');
    const read = input.find(name).readerAs('String');
    const validResult = answers?.valid ?? true;
    const invalidResult = answers?.invalid ?? false;
    return (row) => {
      const address = read(row) ?? '';
      const isValid = isMailAddress(address);
      row.push(isValid ? validResult : invalidResult);
      if (errorName) row.push(isValid ? null : errorMessage(address));
      return row;
    };
  },
});
