import { setTimeout as sleep } from 'node:timers/promises';
import { addDays, businessDateOf, scheduleTimeAt } from '../../project/task-dates.js';
import type { Log } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import type { DueRun } from '../history/schedule-store.js';
import type { TaskState } from '../history/task-store.js';
import { underRoot } from '../processes/root.js';
import { businessDateAt, Calendar } from '../tasks/calendar.js';
import type { Schedule } from '../tasks/schedule.js';
import type { TaskFile } from '../tasks/task-file.js';
import type { Task } from '../tasks/task.js';
import { deadlineKey, Deadlines } from './deadlines.js';
import type { Runner } from './runner.js';

const TICK_MILLIS = 1000;
/** A schedule time counts as missed if it is noticed later than this. */
const LATE_MILLIS = 60_000;
/** The maximum number of missed schedule times that one tick handles. */
const MAX_TIMES = 1000;

/** Throws unless a server can run all the tasks of a file. */
function calendarOf({ folder, tasks }: TaskFile): Calendar {
  const calendar = new Calendar(tasks);
  for (const task of tasks.values()) {
    underRoot(folder, task.file);
    calendar.scheduleOf(task);
  }
  return calendar;
}

/** Marks tasks as due on their schedules, and starts each once the tasks that it depends on have succeeded. */
export class Scheduler {
  /** The next schedule time of each task that has a schedule. */
  readonly next = new Map<string, number>();
  /** Why the last tick failed, if it did. */
  problem: string | undefined;
  calendar: Calendar;
  readonly #deadlines: Deadlines;
  /** Ticks and changes of the tasks take turns. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly runner: Runner,
    private readonly log: Log,
  ) {
    this.calendar = calendarOf(runner.taskFile);
    this.#deadlines = new Deadlines(runner.history, log);
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const problem = await this.tick(Date.now()).then(() => undefined, messageOf);
      if (problem && problem !== this.problem) this.log.error(problem);
      this.problem = problem;
      await sleep(TICK_MILLIS - (Date.now() % TICK_MILLIS), undefined, { signal }).catch(() => undefined);
    }
  }

  close(): Promise<void> {
    return this.#deadlines.close();
  }

  tick(now: number): Promise<void> {
    return this.#inTurn(() => this.#tick(now));
  }

  /** Takes on the tasks of a changed samovar.yaml. A changed schedule or deadline applies from now on. */
  load(taskFile: TaskFile, now: number): Promise<void> {
    const calendar = calendarOf(taskFile);
    const timing = (task?: Task): string => JSON.stringify([task?.zone, task?.schedule]);
    return this.#inTurn(async () => {
      const { schedules } = this.runner.history;
      const before = this.calendar.tasks;
      for (const task of taskFile.tasks.values()) {
        const old = before.get(task.name);
        const isRescheduled = timing(old) !== timing(task);
        if (isRescheduled) await schedules.restart(task.name, now);
        if (isRescheduled || old?.deadline !== task.deadline) await schedules.restart(deadlineKey(task), now);
      }
      this.calendar = calendar;
      this.runner.taskFile = taskFile;
      for (const name of this.next.keys())
        if (timing(before.get(name)) !== timing(calendar.tasks.get(name))) this.next.delete(name);
    });
  }

  /** Without `paused`, it resumes the task. No tick that began before is still under way afterwards. */
  setPaused(task: Task, paused?: TaskState['paused']): Promise<void> {
    return this.#inTurn(async () => {
      await this.runner.history.tasks.expect(task.name, this.#firstDateOf(task, Date.now()));
      await this.runner.history.tasks.setPaused(task.name, paused);
    });
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#turn.then(work);
    this.#turn = done.catch(() => undefined);
    return done;
  }

  async #tick(now: number): Promise<void> {
    const { runner, calendar } = this;
    const states = await runner.history.tasks.states();
    const isPaused = ({ name }: Task): boolean => Boolean(states.get(name)?.paused);
    for (const task of calendar.tasks.values()) {
      if (!states.has(task.name)) await runner.history.tasks.expect(task.name, this.#firstDateOf(task, now));
      const schedule = calendar.scheduleOf(task);
      if (schedule && (this.next.get(task.name) ?? now) <= now) await this.#fire(task, schedule, now, isPaused(task));
      await this.#deadlines.check(task, calendar, now, isPaused(task));
    }
    const due = await runner.history.schedules.due();
    for (const each of due) {
      const task = calendar.tasks.get(each.task);
      if (!task || isPaused(task) || runner.isFull || runner.isRunning(task)) continue;
      if (!(await this.#isReady(task, each, due)) || !(await runner.history.schedules.claim(each))) continue;
      await runner.start(task, { time: each.time, startedBy: 'the scheduler' });
    }
  }

  /** The first business date of a task that is new to the history. */
  #firstDateOf(task: Task, now: number): string {
    const date = businessDateAt(now, task);
    return (this.calendar.dueAt(task, date) ?? 0) > now ? date : addDays(date, 1);
  }

  /** The times of a paused task pass without a run, and are not caught up on. */
  async #fire(task: Task, schedule: Schedule, now: number, isPaused: boolean): Promise<void> {
    const { schedules } = this.runner.history;
    const catchUp = task['catch-up'] ?? 'last';
    const last = await schedules.lastFired(task.name, now);
    const passed: number[] = [];
    let next = schedule(last);
    for (; next <= now && passed.length < MAX_TIMES; next = schedule(next)) passed.push(next);
    const latest = next > now ? passed.slice(-1) : [];
    const onTime = latest.filter((instant) => now - instant < LATE_MILLIS);
    const chosen = isPaused ? [] : { all: passed, last: latest, none: onTime }[catchUp];

    const times = chosen.map((instant) => scheduleTimeAt(instant, task.zone));
    if (passed.length) await schedules.fire(task.name, last, passed[passed.length - 1], times, catchUp === 'all');
    if (chosen.length < passed.length && !isPaused)
      this.log.minimal(`${task.name} missed ${passed.length - chosen.length} of its times. They are not run.`);
    this.next.set(task.name, next);
  }

  async #isReady({ after = [] }: Task, { time }: DueRun, due: DueRun[]): Promise<boolean> {
    const date = businessDateOf(time);
    for (const name of after) {
      const isDue = due.some((each) => each.task === name && businessDateOf(each.time) === date);
      const isUnderway = this.runner.runs.some((run) => run.task === name && run.businessDate === date);
      if (isDue || isUnderway || !(await this.runner.history.hasSucceeded(name, date))) return false;
    }
    return true;
  }
}
