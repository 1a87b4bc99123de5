import { defineEntry, expanded } from '../../sdk/index.js';
import { logLevelSetting } from '../shared/control/launching.js';

export default defineEntry({
  type: 'WRITE_TO_LOG',
  role: 'support',
  summary: 'Logs a message. Errors of the entry before it still count.',
  settings: { subject: expanded('logsubject'), message: expanded('logmessage'), level: logLevelSetting },
  keepsErrors: true,
  run({ settings: { subject, message, level }, log }) {
    if (message) log.child(subject || log.subject).write(level, message);
    return true;
  },
});
