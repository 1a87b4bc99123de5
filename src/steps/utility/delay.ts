import { setTimeout as sleep } from 'node:timers/promises';
import { choice, defineStep, integer, rowForRow } from '../../sdk/index.js';

const MILLIS = { milliseconds: 1, seconds: 1000, minutes: 60_000, hours: 3_600_000 };
/** Node fires a timer at once if its delay is longer than this. */
const LONGEST_TIMER = 2 ** 31 - 1;

export default defineStep({
  type: 'Delay',
  name: 'Delay row',
  kind: 'transform',
  traits: ['ignores batches'],
  summary: 'Waits for a given time before it passes each row on.',
  settings: {
    timeout: integer('timeout', { label: 'Timeout', about: 'How long each row waits.', default: 0 }),
    unit: choice('scaletime', ['seconds', 'milliseconds', 'minutes', 'hours'], {
      label: 'Timeout unit',
      otherwise: 'seconds',
    }),
  },
  flow: rowForRow,
  keepsLazy: true,
  stateless: ({ settings }) => (settings.timeout > 0 ? undefined : (row) => row),
  create: ({ settings, step }) => ({
    async slowRow(row) {
      for (let left = settings.timeout * MILLIS[settings.unit]; left > 0; left -= LONGEST_TIMER)
        await sleep(Math.min(left, LONGEST_TIMER), undefined, { signal: step.signal });
      return row;
    },
  }),
});
