import {
  defineStep,
  expanded,
  fieldName,
  flag,
  fromSettings,
  group,
  newField,
  onlyIf,
  refused,
} from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { isMailAddress } from '../../values/mail-address.js';
import { ValueError } from '../../values/value.js';

export default defineStep({
  type: 'MailValidator',
  name: 'Mail validator',
  kind: 'map',
  summary: 'Tells whether a field holds a well-formed e-mail address.',
  settings: {
    name: fieldName('emailfield'),
    resultName: newField('resultfieldname', { expands: true }),
    answers: onlyIf(
      flag('ResultAsString'),
      group('', { valid: expanded('emailValideMsg'), invalid: expanded('emailNotValideMsg') }),
    ),
    faultName: newField('errorsFieldName', { expands: true }),
    asksServer: refused('smtpCheck', "asking the domain's mail server"),
  },
  flow: fromSettings,
  errorCode: 'MailValidator001',
  keepsLazy: true,
  verify({ resultName }) {
    if (!resultName) throw new Error('The result field has no name.');
  },
  layout: ({ settings: { resultName, answers, faultName }, input }) =>
    input.add(
      answers ? field(resultName, 'String', { length: 100 }) : field(resultName, 'Boolean'),
      ...(faultName ? [field(faultName, 'String', { length: 100 })] : []),
    ),
  stateless({ settings: { name, answers, faultName }, input }) {
    if (answers && !(answers.valid && answers.invalid)) throw new ValueError('A result as text needs both messages.');
    const read = input.find(name).readerAs('String');
    return (row) => {
      const address = read(row) ?? '';
      const isValid = isMailAddress(address);
      row.push(answers ? (isValid ? answers.valid : answers.invalid) : isValid);
      if (faultName) row.push(isValid ? null : address ? `Malformed address ${address}!` : 'Email address is empty!');
      return row;
    };
  },
});
