import { defineEntry } from '../../engine/define-entry.js';
import { flag, refused } from '../../engine/settings.js';

export default defineEntry({
  type: 'SPECIAL',
  summary: 'The Start entry, or a Dummy that hands on the result it gets.',
  settings: { isStart: flag('start'), schedule: refused('schedulerType', 'a timer', (value) => value === '0') },
  neverEvaluates: true,
  run: ({ settings, result }) => settings.isStart || result.ok,
});
