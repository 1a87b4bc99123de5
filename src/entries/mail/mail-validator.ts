import { defineEntry, expanded, refused, required } from '../../sdk/index.js';
import { isMailAddress } from '../../values/mail-address.js';

export default defineEntry({
  type: 'MAIL_VALIDATOR',
  role: 'condition',
  summary: 'Succeeds if each of some e-mail addresses is well formed.',
  settings: {
    addresses: required(expanded('emailAddress', { about: 'Divided by spaces.' })),
    asksServer: refused('smtpCheck', "asking the domain's mail server"),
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
