import { hostname } from 'node:os';
import { figureTables, verdict } from '../../tools/reports/run-summary.js';
import type { RunReport } from '../../tools/run/run-file.js';
import type { RunRecord } from '../history/run-record.js';
import type { Task } from '../tasks/task.js';
import type { Alert } from './alert.js';
import { linkTo, sendAlert } from './send-alert.js';

/** Sends the outcome of a task's last attempt. Returns a message for each address or webhook that did not take it. */
export async function alertOfRun(
  task: Task,
  run: RunRecord,
  report: RunReport,
  isRecorded: boolean,
): Promise<string[]> {
  if (task['notify-on'] === (report.ok ? 'failure' : 'success')) return [];
  return sendToAll(task, {
    subject: `${task.name} ${run.status} for ${run.businessDate}`,
    message: verdict(report).at(-1) ?? '',
    tables: figureTables(report),
    origin: `Run ${run.id}, attempt ${run.attempt}, by samovar on ${hostname()}`,
    link: isRecorded ? linkTo(`/runs/${run.id}`, 'Open the run', task) : undefined,
    // A row is the user's data, so it stays in the history.
    record: { ...run, failedRows: undefined },
  });
}

export interface Lateness {
  businessDate: string;
  /** Whole sentences that say when the task was due, and what it is doing. */
  message: string;
  /** The path of the server's page that the alert links to. */
  page: string;
}

/** Says that a task has not succeeded in time. That counts as a failure. Returns what `alertOfRun` returns. */
export async function alertOfLateTask(task: Task, { businessDate, message, page }: Lateness): Promise<string[]> {
  if (task['notify-on'] === 'success') return [];
  return sendToAll(task, {
    subject: `${task.name} is late for ${businessDate}`,
    message,
    origin: `Sent by samovar on ${hostname()}`,
    link: linkTo(page, 'Open its page', task),
    record: { task: task.name, file: task.file, businessDate, status: 'late' },
  });
}

async function sendToAll(task: Task, alert: Alert): Promise<string[]> {
  const deliveries = await Promise.all((task.notify ?? []).map((target) => sendAlert(target, alert, task)));
  return deliveries.filter(({ isSent }) => !isSent).map(({ message }) => message);
}
