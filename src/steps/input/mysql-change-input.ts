import { openChangeLog } from '../../database/mysql/changes/index.js';
import { defineStep } from '../../sdk/index.js';
import { captureEffects, captureSettings, startCapture, verifyCapture } from '../shared/capture/capture.js';
import { sendChanges, sendTable } from '../shared/capture/changed-rows.js';

export default defineStep({
  type: 'MySQLChangeInput',
  name: 'MySQL change input',
  kind: 'source',
  traits: ['captures changes'],
  summary:
    'Puts out the rows of a MySQL or MariaDB table that have changed since the last run. It reads the binary log.',
  differences: ['Kettle has no such step.'],
  settings: captureSettings,
  effects: captureEffects,
  flow: () => ({ keeps: [] }),
  verify: (settings) => verifyCapture(settings, 'MySQL'),
  start: ({ settings, step }) => (step.run.isDry ? undefined : startCapture(step, settings, openChangeLog)),
  layout: () => undefined,
  create: ({ settings, started, step }) => ({
    run: () => (started ? sendChanges(step, settings, started) : sendTable(step, settings)),
  }),
});
