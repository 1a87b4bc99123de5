import { businessDateOf } from '../../project/task-dates.js';
import type { History } from '../history/history.js';
import { tryLock } from '../history/lock.js';
import type { DueRun } from '../history/schedule-store.js';
import type { Calendar } from './calendar.js';
import { planDay, type DayPlan, type PlanOptions } from './day-plan.js';
import type { TaskOutcome } from './run-task.js';
import type { Task } from './task.js';

export interface BackfillOptions extends PlanOptions {
  history: History;
  calendar: Calendar;
  dates: readonly string[];
  /** How many days run at once. */
  parallel: number;
  /** Whether later days still run after one fails. */
  keepsGoing: boolean;
  signal: AbortSignal;
  run: (task: Task, date: string) => Promise<TaskOutcome>;
  onDay: (day: DayResult) => void;
}

export interface DayResult {
  date: string;
  status: 'succeeded' | 'done before' | 'failed' | 'stopped' | 'skipped' | 'not started';
  message?: string;
}

export const isDone = ({ status }: DayResult): boolean => status === 'succeeded' || status === 'done before';

/** What a backfill would run for each date, as the history is now. The dates are in order. */
export async function planDays(
  task: Task,
  options: PlanOptions & Pick<BackfillOptions, 'history' | 'calendar' | 'dates'>,
): Promise<DayPlan[]> {
  const { history, calendar, dates } = options;
  const successes = await history.tasks.successes(dates.at(0) ?? '', dates.at(-1) ?? '');
  const states = await history.tasks.states();
  const isPaused = ({ name }: Task): boolean => Boolean(states.get(name)?.paused);
  return dates.map((date) =>
    planDay(task, calendar, { date, isPaused, hasSucceeded: ({ name }) => successes(name, date) }, options),
  );
}

export function refuseOverlappingLocks(plans: readonly DayPlan[], parallel: number): void {
  const locked = plans.flatMap(({ tasks }) => tasks).find(({ lock }) => lock);
  if (locked && parallel > 1) throw new Error(`${locked.name} has a lock, so its days cannot run at once.`);
}

/** Runs a task, with those before and after it, for each of the dates for which they have not yet succeeded. */
export async function backfill(task: Task, options: BackfillOptions): Promise<DayResult[]> {
  refuseOverlappingLocks(await planDays(task, options), options.parallel);
  const days = options.dates.map((date): DayResult => ({ date, status: 'not started' }));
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

async function runDay(task: Task, date: string, options: BackfillOptions): Promise<Omit<DayResult, 'date'>> {
  const { history } = options;
  const lock = await tryLock(history.location, `${task.name} ${date}`);
  if (!lock) return { status: 'skipped', message: 'Another backfill is running this day.' };
  const taken: DueRun[] = [];
  const succeeded = new Set<string>();
  try {
    const [{ tasks, notes }] = await planDays(task, { ...options, dates: [date] });
    // A server would start the runs that it has waiting as soon as this one lets it, and so they would run twice.
    for (const due of await history.schedules.due()) {
      const isPlanned = businessDateOf(due.time) === date && tasks.some(({ name }) => name === due.task);
      if (isPlanned && (await history.schedules.claim(due))) taken.push(due);
    }
    const failure = await runInOrder(tasks, task, date, succeeded, options);
    return failure ?? { status: tasks.length ? 'succeeded' : 'done before', message: notes.join(' ') };
  } finally {
    try {
      for (const due of taken) if (!succeeded.has(due.task)) await history.schedules.add(due);
    } finally {
      await lock.release();
    }
  }
}

/** A task that does not succeed holds back only those that follow it. Returns the first failure. */
async function runInOrder(
  tasks: readonly Task[],
  asked: Task,
  date: string,
  succeeded: Set<string>,
  { calendar, signal, run: start }: BackfillOptions,
): Promise<Omit<DayResult, 'date'> | undefined> {
  let failure: Omit<DayResult, 'date'> | undefined;
  for (const task of tasks) {
    if (signal.aborted) return failure ?? { status: 'stopped' };
    if (calendar.before(task).some((earlier) => tasks.includes(earlier) && !succeeded.has(earlier.name))) continue;
    const { run, report } = await start(task, date);
    const message = `${task === asked ? '' : `In ${task.name}: `}${report.failure?.message ?? ''}`;
    if (run.status === 'succeeded') succeeded.add(task.name);
    else failure ??= { status: run.status as DayResult['status'], message };
  }
  return failure;
}
