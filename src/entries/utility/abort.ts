import { defineEntry, expanded } from '../../sdk/index.js';

export default defineEntry({
  type: 'ABORT',
  name: 'Abort job',
  role: 'support',
  summary: 'Logs an error and stops the job that it is in.',
  settings: { message: expanded('message', { label: 'Message', default: 'Aborting job.' }) },
  keepsErrors: true,
  run({ name, settings: { message }, result, log, job }) {
    log.error(message);
    const { failure: cause } = result;
    // An earlier error is the cause if no entry has cleared it. A cleared one may have been fixed, so it is only mentioned.
    const earlier = cause ? ` Earlier, "${cause.step ?? cause.file}" failed: ${cause.message}` : '';
    result.failure = cause && result.counters.errors ? { ...cause } : { step: name, message: message + earlier };
    result.counters.errors = 1;
    job.stop();
    return false;
  },
});
