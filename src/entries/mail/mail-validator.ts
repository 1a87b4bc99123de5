import { defineEntry, expanded, labelled, refused, required } from '../../sdk/index.js';
import { isMailAddress } from '../../values/mail-address.js';

export default defineEntry({
  type: 'MAIL_VALIDATOR',
  name: 'Mail validator',
  role: 'condition',
  summary: 'Succeeds if all the given e-mail addresses are well formed.',
  settings: {
    addresses: required(
      expanded('emailAddress', { label: 'Email address', about: 'Several addresses are separated by spaces.' }),
    ),
    asksServer: labelled('SMTP check', refused('smtpCheck', "asking the domain's mail server")),
  },
  run({ settings: { addresses }, result, log }) {
    if (!addresses) throw new Error('The e-mail address is empty.');
    const malformed = addresses
      .trimEnd()
      .split(' ')
      .find((address) => !isMailAddress(address));
    if (malformed === undefined) return true;
    log.basic(`The address "${malformed}" is malformed.`);
    result.counters.errors = 1;
    return false;
  },
});
