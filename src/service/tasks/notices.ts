import { hostname } from 'node:os';
import { mailServerAt, sendMail } from '../../io/network/mail.js';
import { figureTables, verdict } from '../../tools/reports/run-summary.js';
import type { RunReport } from '../../tools/run/run-file.js';
import { messageOf } from '../../values/errors.js';
import type { RunRecord } from '../history/history.js';
import type { Task } from './task.js';

const TIMEOUT_MILLIS = 30_000;

/** Sends the outcome of a task's last attempt to its addresses and webhooks. Returns a message for each failure. */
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
        // The path of a webhook's URL is often a secret.
        return [`The notice to ${isMail ? target : URL.parse(target)?.host} was not sent: ${messageOf(error)}`];
      }
    }),
  );
  return problems.flat();
}

function mail(task: Task, to: string, subject: string, body: string): Promise<void> {
  const message = { from: task['mail-from'] ?? '', to, subject, body };
  return sendMail(mailServerAt(new URL(task.smtp ?? '')), message, AbortSignal.timeout(TIMEOUT_MILLIS));
}

async function post(url: string, notice: object): Promise<void> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(notice),
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MILLIS),
  }).catch((error: Error) => {
    throw new Error(error.cause ? messageOf(error.cause) : error.name);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`The answer was ${response.status}.`);
}
