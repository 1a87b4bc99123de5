import { hostname } from 'node:os';
import { messageOf } from '../../values/errors.js';
import { sendMail } from '../../io/network/mail.js';
import { figureTables, verdict } from '../../tools/reports/run-summary.js';
import type { RunRecord } from '../history/history.js';
import type { RunReport } from '../../tools/run/run-file.js';
import type { Task } from './task.js';

const PATIENCE_MILLIS = 30_000;

/** Tells a task's addresses and webhooks how its last attempt ended. Gives a message for each that was not reached. */
export async function sendNotices(task: Task, run: RunRecord, report: RunReport): Promise<string[]> {
  if (task['notify-on'] === (report.ok ? 'failure' : 'success')) return [];
  const subject = `${task.name} ${run.status} for ${run.businessDate}`;
  const text = [
    `${subject}, on attempt ${run.attempt}.`,
    verdict(report).at(-1),
    ...figureTables(report).flatMap((lines) => ['', ...lines]),
    '',
    `Run ${run.id} on ${hostname()}`,
  ].join('\n');
  const problems = await Promise.all(
    (task.notify ?? []).map(async (target) => {
      const isMail = target.startsWith('mailto:');
      try {
        await (isMail ? mail(task, target.slice('mailto:'.length), subject, text) : post(target, { text, ...run }));
        return [];
      } catch (error) {
        // The path of a webhook is often its secret.
        return [`The notice to ${isMail ? target : URL.parse(target)?.host} was not sent: ${messageOf(error)}`];
      }
    }),
  );
  return problems.flat();
}

/** A password is never sent in the clear. */
function mail(task: Task, to: string, subject: string, body: string): Promise<void> {
  const { protocol, hostname: host, port, username, password } = new URL(task.smtp ?? '');
  const login = username ? { user: decodeURIComponent(username), password: decodeURIComponent(password) } : undefined;
  const security = protocol === 'smtps:' ? 'tls' : login ? 'starttls' : 'none';
  const message = { from: task['mail-from'] ?? '', to, subject, body };
  return sendMail(
    { host, port: Number(port) || undefined, security, login },
    message,
    AbortSignal.timeout(PATIENCE_MILLIS),
  );
}

async function post(url: string, notice: object): Promise<void> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(notice),
    redirect: 'error',
    signal: AbortSignal.timeout(PATIENCE_MILLIS),
  }).catch((error: Error) => {
    throw new Error(error.cause ? messageOf(error.cause) : error.name);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`The answer was ${response.status}.`);
}
