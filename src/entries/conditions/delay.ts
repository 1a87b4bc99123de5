import { choice, defineEntry, integer } from '../../sdk/index.js';
import { HOUR, MINUTE, SECOND } from '../../values/zone.js';
import { sleep } from '../shared/sleep.js';

const units = { 0: SECOND, 1: MINUTE, 2: HOUR };

export default defineEntry({
  type: 'DELAY',
  role: 'support',
  summary: 'Waits for a time.',
  settings: {
    amount: integer('maximumTimeout', { default: 0 }),
    unit: choice('scaletime', ['0', '1', '2'], { otherwise: '2', about: '0 is seconds, 1 minutes and 2 hours.' }),
  },
  keepsErrors: true,
  async run({ settings: { amount, unit }, signal }) {
    await sleep(amount * units[unit], signal);
    return true;
  },
});
