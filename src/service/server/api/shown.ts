import path from 'node:path';
import type { RunSummary } from '../../history/run-record.js';
import type { Run } from '../protocol.js';

export function shownRun(run: RunSummary): Run {
  const { id, task, businessDate, attempt, startedAt, retryAt, startedBy, stoppedBy, rows, message } = run;
  const state = retryAt ? 'retrying' : run.status;
  const seconds = (run.seenAt - startedAt) / 1000;
  return { id, task, businessDate, attempt, state, startedAt, seconds, retryAt, startedBy, stoppedBy, rows, message };
}

/** A file's path from the root folder, if it is under that. */
export function shownPath(root: string, file: string): string {
  const prefix = path.join(root, path.sep);
  return file.startsWith(prefix) ? file.slice(prefix.length).replaceAll(path.sep, '/') : file;
}
