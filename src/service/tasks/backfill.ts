import { businessDateOf, scheduleTimeFor } from '../../project/task-dates.js';
import { DAY } from '../../values/zone.js';
import type { History } from '../history/history.js';
import { tryLock } from '../history/lock.js';
import { runTask, type TaskContext } from './run-task.js';
import type { Task } from './task.js';

export interface BackfillOptions extends TaskContext {
  history: History;
  from: string;
  to: string;
  /** How many days run at once. */
  parallel: number;
  /** Whether later days still run after one fails. */
  keepsGoing: boolean;
  /** Whether days that have already succeeded run again. */
  reruns: boolean;
  onDay: (day: DayResult) => void;
}

export interface DayResult {
  date: string;
  status: 'succeeded' | 'done before' | 'failed' | 'stopped' | 'skipped' | 'not started';
  message?: string;
}

/** Runs a task for each business date in a range, except the dates for which it has already succeeded. */
export async function backfill(task: Task, options: BackfillOptions): Promise<DayResult[]> {
  const first = scheduleTimeFor(options.from);
  const last = scheduleTimeFor(options.to);
  if (first > last) throw new Error('--from is after --to.');
  if (task.lock && options.parallel > 1) throw new Error(`${task.name} has a lock, so its days cannot run at once.`);
  const days = Array.from({ length: (last - first) / DAY + 1 }, (_, i): DayResult => ({
    date: businessDateOf(first + i * DAY),
    status: 'not started',
  }));
  const due = days.values();
  let hasFailed = false;
  const runRemainingDays = async (): Promise<void> => {
    for (const day of due) {
      if (options.signal.aborted || (hasFailed && !options.keepsGoing)) return;
      Object.assign(day, await runDay(task, day.date, options));
      hasFailed ||= !isDone(day);
      options.onDay(day);
    }
  };
  await Promise.all(Array.from({ length: options.parallel }, runRemainingDays));
  return days;
}

export const isDone = ({ status }: DayResult): boolean => status === 'succeeded' || status === 'done before';

async function runDay(task: Task, date: string, options: BackfillOptions): Promise<Omit<DayResult, 'date'>> {
  const { history } = options;
  const lock = await tryLock(history.location, `${task.name} ${date}`);
  if (!lock) return { status: 'skipped', message: 'Another backfill is running this day.' };
  try {
    if (!options.reruns && (await history.hasSucceeded(task.name, date))) return { status: 'done before' };
    const { run, report } = await runTask(task, { ...options, time: scheduleTimeFor(date) });
    return { status: run.status as DayResult['status'], message: report.failure?.message };
  } finally {
    await lock.release();
  }
}
