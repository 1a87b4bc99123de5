import { defineEntry } from '../../engine/define-entry.js';
import { expanded } from '../../engine/settings.js';

export default defineEntry({
  type: 'ABORT',
  summary: 'Logs an error and stops the job that it is in.',
  settings: { message: expanded('message', { default: 'Aborting job.' }) },
  keepsErrors: true,
  run({ name, settings: { message }, result, log, job }) {
    log.error(message);
    job.failure = { step: name, message };
    result.counters.errors = 1;
    job.stop();
    return false;
  },
});
