import { defineEntry, flag, group } from '../../sdk/index.js';
import { platform } from '../../values/platform.js';
import { sleep } from '../shared/sleep.js';
import { nextStart, timerSettings } from '../shared/control/timer.js';

export default defineEntry({
  type: 'SPECIAL',
  role: 'support',
  summary: 'The Start entry, which may wait for its timer, or a Dummy that hands on the result it gets.',
  differences: ['A daily, weekly or monthly timer fires on the full minute.'],
  settings: {
    isStart: flag('start'),
    repeats: flag('repeat', { about: 'Starts the job again each time it ends, until it is stopped.' }),
    timer: group('', timerSettings),
  },
  neverEvaluates: true,
  async run({ settings, result, log, signal, job }) {
    if (!settings.isStart) return result.ok;
    if (!job.keepsOwnTimer) return true;
    const now = platform.now();
    const millis = nextStart(settings.timer, now) - now;
    if (millis > 0) log.basic(`Sleeping: ${Math.floor(millis / 60_000)} minutes (sleep time=${millis})`);
    // A timer can fire a moment early, and would then be due again at once.
    await sleep(millis && millis + 2, signal);
    return true;
  },
});
