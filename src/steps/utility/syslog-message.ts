import { openSyslog } from '../../io/network/syslog.js';
import { defineStep, fieldName, flag, fromSettings, required } from '../../sdk/index.js';
import { ValueError } from '../../values/value.js';
import { syslogDifference, syslogEffects, syslogSettings, syslogText } from '../shared/network/syslog-settings.js';

export default defineStep({
  type: 'SyslogMessage',
  name: 'Send message to Syslog',
  kind: 'sink',
  summary: 'Sends a field of each row to a syslog server, over UDP.',
  differences: [syslogDifference],
  settings: {
    ...syslogSettings,
    addsHost: flag('addHostName', { label: 'Add hostname to message' }),
    messageField: required(fieldName('messagefieldname', { label: 'Message fieldname' })),
  },
  flow: fromSettings,
  effects: syslogEffects,
  errorCode: 'SyslogMessage001',
  async start({ settings, step }) {
    const syslog = await openSyslog(settings);
    step.onClose(() => syslog.close());
    return syslog;
  },
  keepsLazy: true,
  create({ settings, input, started: syslog }) {
    const read = input.find(settings.messageField).readerAs('String');
    return {
      async slowRow(row) {
        const message = read(row);
        if (!message) throw new ValueError('The message is empty.');
        await syslog.send(syslogText(message, settings));
        return row;
      },
    };
  },
});
