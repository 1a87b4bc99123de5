import { addDays, businessDateOf, scheduleTimeAt, scheduleTimeFor } from '../../project/task-dates.js';
import { DAY, zoneNamed } from '../../values/zone.js';
import { scheduleOf, type Schedule } from './schedule.js';
import type { Task } from './task.js';

/** How far back the latest deadline is looked for. It is enough for a monthly task. */
const DAYS_BACK = 35;

export interface Deadline {
  date: string;
  at: number;
}

/** The business date of a run that starts at an instant. */
export const businessDateAt = (instant: number, { zone }: Pick<Task, 'zone'>): string =>
  businessDateOf(scheduleTimeAt(instant, zone));

/** Knows for which business dates the tasks of a samovar.yaml are to run, and by when. */
export class Calendar {
  readonly #schedules = new Map<Task, Schedule | undefined>();
  readonly #dueTimes = new Map<string, number | undefined>();

  constructor(readonly tasks: ReadonlyMap<string, Task>) {}

  scheduleOf(task: Task): Schedule | undefined {
    if (!this.#schedules.has(task)) this.#schedules.set(task, scheduleOf(task));
    return this.#schedules.get(task);
  }

  /** The tasks that a task's `after` names. */
  before({ after = [] }: Task): Task[] {
    return after.flatMap((name) => this.tasks.get(name) ?? []);
  }

  /** Whether something says on which dates a task is to run: a schedule, a deadline, or those of the tasks it follows. */
  hasDates(task: Task): boolean {
    if (this.scheduleOf(task) || task.deadline !== undefined) return true;
    return this.before(task).some((earlier) => this.hasDates(earlier));
  }

  /** When a task is first due for a date, if it is to run for that date. */
  dueAt(task: Task, date: string): number | undefined {
    const key = date + task.name;
    if (!this.#dueTimes.has(key)) this.#dueTimes.set(key, this.#findDueTime(task, date));
    return this.#dueTimes.get(key);
  }

  /** The deadline is the first time that the clock shows the task's `deadline` after the task has become due. */
  deadlineOf(task: Task, date: string): number | undefined {
    const { deadline, zone } = task;
    const dueAt = deadline === undefined ? undefined : this.dueAt(task, date);
    if (deadline === undefined || dueAt === undefined) return undefined;
    const wall = scheduleTimeFor(date) + deadline;
    return [wall, wall + DAY, wall + 2 * DAY].map((each) => zoneNamed(zone).toInstant(each)).find((at) => at > dueAt);
  }

  /** A task's deadlines that have passed in the last weeks, the latest first. */
  *passedDeadlines(task: Task, now: number): Generator<Deadline> {
    if (task.deadline === undefined) return;
    const current = businessDateAt(now, task);
    for (let back = 0; back <= DAYS_BACK; back++) {
      const date = addDays(current, -back);
      const at = this.deadlineOf(task, date);
      if (at !== undefined && at <= now) yield { date, at };
    }
  }

  #findDueTime(task: Task, date: string): number | undefined {
    const dayStart = zoneNamed(task.zone).toInstant(scheduleTimeFor(date));
    const schedule = this.scheduleOf(task);
    if (schedule) {
      const first = schedule(dayStart - 1);
      return first < Infinity && businessDateAt(first, task) === date ? first : undefined;
    }
    const earlier = this.before(task).filter((each) => this.hasDates(each));
    // Another scheduler starts a task that has only a deadline, and is taken to do so every day.
    if (!earlier.length) return task.deadline === undefined ? undefined : dayStart;
    const last = Math.max(...earlier.map((each) => this.dueAt(each, date) ?? Infinity));
    return last < Infinity ? last : undefined;
  }
}
