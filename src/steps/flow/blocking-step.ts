import { defineStep, flag, fromSettings } from '../../sdk/index.js';
import { RowList } from '../../io/spill/row-list.js';
import { spillFolder, storageOf } from '../shared/rows/storage.js';

export default defineStep({
  type: 'BlockingStep',
  name: 'Blocking step',
  kind: 'aggregate',
  summary: 'Waits until its input has ended, and then outputs the last row or all rows.',
  settings: {
    passesAll: flag('pass_all_rows', {
      label: 'Pass all rows',
      about: 'If this is off, only the last row is passed on.',
    }),
    folder: spillFolder('Spool directory'),
  },
  flow: fromSettings,
  keepsLazy: true,
  waitsFor: () => 'input',
  create({ settings, step }) {
    const held = new RowList(storageOf(step, settings.folder));
    return {
      batch(rows) {
        if (!settings.passesAll) held.clear();
        for (const row of settings.passesAll ? rows : rows.slice(-1)) held.add(row);
      },
      end: () => step.send(held),
    };
  },
});
