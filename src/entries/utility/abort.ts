import { defineEntry, expanded } from '../../sdk/index.js';

export default defineEntry({
  type: 'ABORT',
  role: 'support',
  summary: 'Logs an error and stops the job that it is in.',
  settings: { message: expanded('message', { default: 'Aborting job.' }) },
  keepsErrors: true,
  run({ name, settings: { message }, result, log, job }) {
    log.error(message);
    const { failure: cause } = result;
    // An error that no entry has cleared is the reason. One that was cleared may have been mended, or only mailed.
    const earlier = cause ? ` Earlier, "${cause.step ?? cause.file}" failed: ${cause.message}` : '';
    result.failure = cause && result.counters.errors ? { ...cause } : { step: name, message: message + earlier };
    result.counters.errors = 1;
    job.stop();
    return false;
  },
});
