import { hostname } from 'node:os';
import { linkTo, sendAlert, type AlertSettings, type Delivery } from './send-alert.js';

/** Sends a test alert to the addresses and webhooks of each named source. One that several share is tried once. */
export async function* testAlerts(sources: [name: string, AlertSettings][]): AsyncGenerator<Delivery> {
  const tried = new Set<string>();
  for (const [name, settings] of sources)
    for (const target of settings.notify ?? []) {
      const key = JSON.stringify(target.format === 'mail' ? [target, settings.smtp, settings['mail-from']] : target);
      if (tried.has(key)) continue;
      tried.add(key);
      const alert = {
        subject: `A test of the alerts of ${name}`,
        message: 'Nothing has failed.',
        origin: `Sent by samovar on ${hostname()}`,
        link: linkTo('/', 'Open the server', settings),
        record: { status: 'test' },
      };
      const { isSent, message } = await sendAlert(target, alert, settings);
      yield { isSent, message: `${name}: ${message}` };
    }
}
