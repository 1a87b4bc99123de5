import { openChangeLog } from '../../database/postgresql/changes/index.js';
import { defineStep, expanded, runsSql } from '../../sdk/index.js';
import { captureEffects, captureSettings, startCapture, verifyCapture } from '../shared/capture/capture.js';
import { sendChanges, sendTable } from '../shared/capture/changed-rows.js';

export default defineStep({
  type: 'PostgreSQLChangeInput',
  name: 'PostgreSQL change input',
  kind: 'source',
  traits: ['captures changes'],
  summary: 'Puts out the rows of a PostgreSQL table that have changed since the last run. It uses logical replication.',
  differences: ['Kettle has no such step.'],
  settings: {
    ...captureSettings,
    publication: expanded('publication', {
      label: 'Publication',
      default: 'samovar',
      about: 'A publication that includes the table.',
    }),
  },
  // It also keeps a replication slot on the source.
  effects: (settings) => [...captureEffects(settings), runsSql('write', settings.connection, { once: true })],
  flow: () => ({ keeps: [] }),
  verify: (settings) => verifyCapture(settings, 'PostgreSQL'),
  start: ({ settings, step }) =>
    step.run.isDry ? undefined : startCapture(step, settings, (source) => openChangeLog(source, settings.publication)),
  layout: () => undefined,
  create: ({ settings, started, step }) => ({
    run: () => (started ? sendChanges(step, settings, started) : sendTable(step, settings)),
  }),
});
