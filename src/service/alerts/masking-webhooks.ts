import { secretsOf } from '../../project/alert-targets.js';
import type { Executor } from '../processes/request.js';
import type { AlertSettings } from './send-alert.js';

/**
 * A run's process is not told the webhooks of its task, which would then be stored in the queue. It can still find them
 * in the environment and print them, so they are masked in what comes back.
 */
export function maskingWebhooks({ notify = [] }: AlertSettings, execute: Executor): Executor {
  const secrets = notify.flatMap(secretsOf);
  const masked = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
  return async (request, watcher) => {
    const outcome = await execute(request, {
      ...watcher,
      onLog: (line) => watcher.onLog({ ...line, text: masked(line.text) }),
    });
    const { failure, unrecoveredFailure } = outcome.report;
    for (const each of [failure, unrecoveredFailure]) if (each) each.message = masked(each.message);
    return outcome;
  };
}
