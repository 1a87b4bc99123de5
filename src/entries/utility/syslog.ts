import { openSyslog } from '../../io/network/syslog.js';
import { defineEntry, expanded, flag, required } from '../../sdk/index.js';
import {
  syslogDifference,
  syslogEffects,
  syslogSettings,
  syslogText,
} from '../../steps/shared/network/syslog-settings.js';

export default defineEntry({
  type: 'SYSLOG',
  name: 'Send information using Syslog',
  role: 'support',
  summary: 'Sends a message to a syslog server, over UDP.',
  differences: [syslogDifference],
  settings: {
    ...syslogSettings,
    addsHost: flag('addHostname', { label: 'Add hostname to message' }),
    message: required(expanded('message', { label: 'Message', language: 'text' })),
  },
  effects: syslogEffects,
  async run({ settings }) {
    const syslog = await openSyslog(settings);
    await syslog.send(syslogText(settings.message, settings)).finally(() => syslog.close());
    return true;
  },
});
