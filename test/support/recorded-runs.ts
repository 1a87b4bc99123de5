import { randomUUID } from 'node:crypto';

/** A run that has ended, to be saved in a history. It started on the morning after its business date. */
export function recordedRun(task, businessDate, more = {}) {
  const id = randomUUID();
  const startedAt = Date.parse(businessDate) + 25 * 3_600_000;
  return {
    ...{ id, task, file: `/etl/${task}.kjb`, name: task, businessDate, attempt: 1, firstAttempt: id },
    ...{ status: 'succeeded', startedAt, seenAt: startedAt + 60_000, retryAt: 0 },
    ...{ startedBy: 'the scheduler', stoppedBy: '', rows: 0, message: '', parameters: {}, steps: [], entries: [] },
    ...more,
  };
}
