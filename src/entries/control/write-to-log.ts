import { defineEntry } from '../../engine/define-entry.js';
import { expanded } from '../../engine/settings.js';
import { logLevelSetting } from './shared/launching.js';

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
