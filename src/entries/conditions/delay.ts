import { choice, defineEntry, integer } from '../../sdk/index.js';
import { HOUR, MINUTE, SECOND } from '../../values/zone.js';
import { sleep } from '../shared/sleep.js';

const units = { 0: SECOND, 1: MINUTE, 2: HOUR };

export default defineEntry({
  type: 'DELAY',
  name: 'Wait for',
  role: 'support',
  summary: 'Waits for a given length of time.',
  settings: {
    amount: integer('maximumTimeout', {
      label: 'Maximum timeout',
      default: 0,
      about: 'This is how long the entry waits.',
    }),
    unit: choice('scaletime', ['0', '1', '2'], {
      label: 'Time unit',
      otherwise: '2',
      about: '0 is seconds, 1 is minutes and 2 is hours.',
      choiceLabels: { 0: 'Seconds', 1: 'Minutes', 2: 'Hours' },
    }),
  },
  keepsErrors: true,
  async run({ settings: { amount, unit }, signal }) {
    await sleep(amount * units[unit], signal);
    return true;
  },
});
