import { mailServerAt, sendMail } from '../../io/network/mail.js';
import type { AlertTarget } from '../../project/alert-targets.js';
import type { Settings } from '../../project/project-file.js';
import { maskSecrets } from '../../project/secrets.js';
import { messageOf } from '../../values/errors.js';
import { textOf, type Alert, type Link } from './alert.js';
import { postAlert } from './webhook.js';

const TIMEOUT_MILLIS = 30_000;

export type AlertSettings = Pick<Settings, 'notify' | 'smtp' | 'mail-from' | 'public-url'>;

export interface Delivery {
  isSent: boolean;
  /** A sentence that says what became of the alert. It has no secret. */
  message: string;
}

/** Sends an alert to one address or webhook. It does not throw. */
export async function sendAlert(target: AlertTarget, alert: Alert, settings: AlertSettings): Promise<Delivery> {
  const signal = AbortSignal.timeout(TIMEOUT_MILLIS);
  const name = target.format === 'mail' ? `mailto:${target.to}` : `${new URL(target.url).host} (${target.format})`;
  try {
    if (target.format === 'mail') await mail(target.to, alert, settings, signal);
    else await postAlert(target, alert, signal);
    return { isSent: true, message: `The alert to ${name} was sent.` };
  } catch (error) {
    return { isSent: false, message: `The alert to ${name} was not sent: ${maskSecrets(messageOf(error))}` };
  }
}

function mail(to: string, alert: Alert, settings: AlertSettings, signal: AbortSignal): Promise<void> {
  const { smtp, 'mail-from': from } = settings;
  if (!smtp || !from) throw new Error('Set smtp and mail-from.');
  const message = { from, to, subject: alert.subject, body: textOf(alert) };
  return sendMail(mailServerAt(new URL(smtp)), message, signal);
}

/** The link to a page of the server, if the settings say where the server is. */
export function linkTo(page: string, label: string, { 'public-url': base }: AlertSettings): Link | undefined {
  return base ? { label, url: base.replace(/\/+$/, '') + page } : undefined;
}
