import { openChangeLog } from '../../database/postgresql/changes.js';
import { defineStep, expanded } from '../../sdk/index.js';
import { captureSettings, startCapture, verifyCapture } from '../shared/capture/capture.js';
import { sendChanges } from '../shared/capture/changed-rows.js';

export default defineStep({
  type: 'PostgreSQLChangeInput',
  summary: 'Puts out the rows of a PostgreSQL table that have changed since the last run, by logical replication.',
  differences: ['Kettle has no such step.'],
  settings: {
    ...captureSettings,
    publication: expanded('publication', { default: 'samovar', about: 'A publication that has the table.' }),
  },
  writes: () => true,
  verify: (settings) => verifyCapture(settings, 'PostgreSQL'),
  start: ({ settings, step }) => startCapture(step, settings, (source) => openChangeLog(source, settings.publication)),
  layout: () => undefined,
  create: ({ settings, started, step }) => ({ run: () => sendChanges(step, settings, started) }),
});
