import { defineEntry, flag, group } from '../../sdk/index.js';
import { platform } from '../../values/platform.js';
import { sleep } from '../shared/sleep.js';
import { nextStart, timerSettings } from '../shared/control/timer.js';

export default defineEntry({
  type: 'SPECIAL',
  name: 'Start and Dummy',
  role: 'support',
  summary: 'Start begins a job, after waiting for its timer if it has one. Dummy passes on the result that it gets.',
  differences: [
    'A daily, weekly or monthly timer fires on the full minute.',
    'Start may have any name. Kettle fails unless it is named Start.',
  ],
  settings: {
    isStart: flag('start', { label: 'Start', about: 'When off, the entry is a Dummy.' }),
    repeats: flag('repeat', { label: 'Repeat', about: 'Starts the job again each time it ends, until it is stopped.' }),
    timer: group('', timerSettings, { label: 'Timer' }),
  },
  neverEvaluates: true,
  async run({ settings, result, log, signal, job }) {
    if (!settings.isStart) return result.ok;
    if (!job.keepsOwnTimer) return true;
    const now = platform.now();
    const millis = nextStart(settings.timer, now) - now;
    if (millis > 0) log.basic(`Sleeping: ${Math.floor(millis / 60_000)} minutes (sleep time=${millis})`);
    // A timer can fire a moment early, and would then be due again at once.
    await sleep(millis > 0 ? millis + 2 : 0, signal);
    return true;
  },
});
