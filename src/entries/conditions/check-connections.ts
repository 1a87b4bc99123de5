import { withDatabase } from '../../database/database.js';
import { choice, connection, defineEntry, integer, list, runsSql } from '../../sdk/index.js';
import { messageOf } from '../../values/errors.js';
import { HOUR, MINUTE, SECOND } from '../../values/zone.js';
import { sleep } from '../shared/sleep.js';

const units = { millisecond: 1, second: SECOND, minute: MINUTE, hour: HOUR };

export default defineEntry({
  type: 'CHECK_DB_CONNECTIONS',
  name: 'Check DB connections',
  role: 'support',
  summary: 'Tests whether some connections can be opened.',
  settings: {
    checks: list(
      'connections/connection',
      {
        connection: connection('name', { label: 'Connection' }),
        hold: integer('waitfor', { label: 'Wait', default: 0, about: 'How long the connection is kept open.' }),
        unit: choice('waittime', ['millisecond', 'second', 'minute', 'hour'], {
          label: 'Units of time',
          otherwise: 'millisecond',
        }),
      },
      { label: 'Connections' },
    ),
  },
  effects: ({ checks }) => checks.map(({ connection }) => runsSql('read', connection, { once: true })),
  async run({ name, settings, result, log, signal }) {
    for (const { connection, hold, unit } of settings.checks) {
      try {
        await withDatabase(connection, { signal, log }, () => sleep(hold * units[unit], signal));
      } catch (error) {
        signal.throwIfAborted();
        log.error(messageOf(error));
        result.failure = { step: name, message: messageOf(error) };
        result.counters.errors++;
      }
    }
    return !result.counters.errors;
  },
});
