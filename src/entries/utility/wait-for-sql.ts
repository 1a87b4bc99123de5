import { withDatabase } from '../../database/database.js';
import { defineEntry, flag, integer } from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { SECOND } from '../../values/zone.js';
import { sleep } from '../shared/sleep.js';
import { countRows, rowCountEffects, rowCountSettings, verifyRowCount } from '../shared/database/row-count.js';

export default defineEntry({
  type: 'WAIT_FOR_SQL',
  name: 'Wait for SQL',
  role: 'support',
  summary: 'Waits until a table or a query has a given number of rows.',
  settings: {
    ...rowCountSettings,
    limit: integer('rows_count_value', {
      label: 'Value',
      default: 0,
      about: 'The number that the count of rows is compared with.',
    }),
    timeout: integer('maximum_timeout', {
      label: 'Maximum timeout',
      default: 0,
      about: 'The longest time to wait, in seconds. With 0, there is no limit.',
    }),
    interval: integer('check_cycle_time', {
      label: 'Check cycle time',
      default: 60,
      about: 'The time between two checks, in seconds.',
    }),
    succeedsOnTimeout: flag('success_on_timeout', { label: 'Success on timeout' }),
  },
  effects: rowCountEffects,
  verify: verifyRowCount,
  async run(context) {
    const { settings, result, log, signal } = context;
    const interval = (settings.interval < 1 ? 60 : settings.interval) * SECOND;
    const deadline = settings.timeout > 0 ? performance.now() + settings.timeout * SECOND : Infinity;
    // The entry fails if it cannot connect at the start. Later errors are only logged.
    await withDatabase(settings.connection, { signal, log }, () => Promise.resolve());
    for (;;) {
      const found = await countRows(context).catch((error: unknown) => {
        signal.throwIfAborted();
        log.error(messageOf(error));
      });
      if (found?.isMet) {
        result.rows = [...result.rows, ...found.rows];
        return true;
      }
      const left = deadline - performance.now();
      if (left <= 0) break;
      await sleep(Math.min(interval, left), signal);
    }
    log.basic(`The rows did not come within ${settings.timeout} seconds.`);
    if (!settings.succeedsOnTimeout) result.counters.errors = 1;
    return settings.succeedsOnTimeout;
  },
});
