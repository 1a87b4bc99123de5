import type { Calendar } from './calendar.js';
import { hasSchedule, type Task } from './task.js';

export interface PlanOptions {
  /** Whether the task runs again on days for which it has succeeded. */
  reruns: boolean;
  /** Whether `after` is disregarded, so that no other task runs. */
  isAlone: boolean;
}

/** What a backfill is to do for one date. */
export interface DayPlan {
  /** In the order in which they run. */
  tasks: Task[];
  /** Why some tasks that follow do not run. */
  notes: string[];
}

export interface DayState {
  date: string;
  hasSucceeded: (task: Task) => boolean;
  isPaused: (task: Task) => boolean;
}

/** The tasks that follow a task, directly or not. Each comes after all that it follows. */
function followersOf(task: Task, calendar: Calendar): Task[] {
  const seen = new Set([task]);
  const found = [task];
  const visit = (other: Task): void => {
    if (seen.has(other)) return;
    seen.add(other);
    const before = calendar.before(other);
    before.forEach(visit);
    if (before.some((each) => found.includes(each))) found.push(other);
  };
  calendar.tasks.forEach(visit);
  return found.slice(1);
}

/** Plans a date: first what the task still waits for, then the task, and then the tasks that follow it. */
export function planDay(task: Task, calendar: Calendar, day: DayState, { reruns, isAlone }: PlanOptions): DayPlan {
  const { date, hasSucceeded, isPaused } = day;
  const { tasks, notes }: DayPlan = { tasks: [], notes: [] };
  const isLacking = (each: Task): boolean => !tasks.includes(each) && !hasSucceeded(each);
  const add = (each: Task): void => {
    for (const earlier of isAlone ? [] : calendar.before(each)) if (isLacking(earlier)) add(earlier);
    tasks.push(each);
  };
  if (reruns || !hasSucceeded(task)) add(task);

  for (const follower of isAlone ? [] : followersOf(task, calendar)) {
    const before = calendar.before(follower);
    const isUpToDate = hasSucceeded(follower) && !before.some((each) => tasks.includes(each));
    if (isUpToDate || (hasSchedule(follower) && calendar.dueAt(follower, date) === undefined)) continue;
    const lacking = before.filter(isLacking).map(({ name }) => name);
    if (isPaused(follower)) notes.push(`${follower.name} is paused.`);
    else if (lacking.length) notes.push(`${follower.name} waits for ${lacking.join(', ')}.`);
    else tasks.push(follower);
  }
  return { tasks, notes };
}
