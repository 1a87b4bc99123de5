import { defineEntry, expanded, labelled } from '../../sdk/index.js';
import { logLevelSetting } from '../shared/control/launching.js';

export default defineEntry({
  type: 'WRITE_TO_LOG',
  name: 'Write to log',
  role: 'support',
  summary: 'Logs a message. The errors of the previous entry are not cleared.',
  settings: {
    subject: expanded('logsubject', { label: 'Log subject' }),
    message: expanded('logmessage', { label: 'Log message', language: 'text' }),
    level: labelled('Log level', logLevelSetting),
  },
  keepsErrors: true,
  run({ settings: { subject, message, level }, log }) {
    if (message) log.child(subject || log.subject).write(level, message);
    return true;
  },
});
