import { setTimeout as sleep } from 'node:timers/promises';
import { businessDateOf, scheduleTimeAt } from '../../project/task-dates.js';
import type { Log } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import type { DueRun } from '../history/schedule-store.js';
import { scheduleOf, type Schedule } from '../tasks/schedule.js';
import type { Task } from '../tasks/task.js';
import type { Runner } from './runner.js';

const TICK_MILLIS = 1000;
/** A schedule time counts as missed if it is noticed later than this. */
const LATE_MILLIS = 60_000;
/** The maximum number of missed schedule times that one tick handles. */
const MAX_TIMES = 1000;

/** Marks tasks as due on their schedules, and starts each once the tasks that it depends on have succeeded. */
export class Scheduler {
  /** The next schedule time of each task that has a schedule. */
  readonly next = new Map<string, number>();
  /** Why the last tick failed, if it did. */
  problem: string | undefined;
  readonly #schedules = new Map<Task, Schedule>();

  constructor(
    private readonly runner: Runner,
    private readonly log: Log,
  ) {
    for (const task of runner.taskFile.tasks.values()) {
      const schedule = scheduleOf(task);
      if (schedule) this.#schedules.set(task, schedule);
    }
  }

  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const problem = await this.tick(Date.now()).then(() => undefined, messageOf);
      if (problem && problem !== this.problem) this.log.error(problem);
      this.problem = problem;
      await sleep(TICK_MILLIS - (Date.now() % TICK_MILLIS), undefined, { signal }).catch(() => undefined);
    }
  }

  async tick(now: number): Promise<void> {
    for (const [task, schedule] of this.#schedules)
      if ((this.next.get(task.name) ?? now) <= now) await this.#fire(task, schedule, now);
    const due = await this.runner.scheduleStore.due();
    for (const each of due) {
      const task = this.runner.taskFile.tasks.get(each.task);
      if (!task || this.runner.isFull || this.runner.isRunning(task) || !(await this.#isReady(task, each, due)))
        continue;
      if (await this.runner.scheduleStore.claim(each)) await this.runner.start(task, { time: each.time });
    }
  }

  async #fire(task: Task, schedule: Schedule, now: number): Promise<void> {
    const { scheduleStore } = this.runner;
    const catchUp = task['catch-up'] ?? 'last';
    const last = await scheduleStore.lastFired(task.name, now);
    const passed: number[] = [];
    let next = schedule(last);
    for (; next <= now && passed.length < MAX_TIMES; next = schedule(next)) passed.push(next);
    const latest = next > now ? passed.slice(-1) : [];
    const onTime = latest.filter((instant) => now - instant < LATE_MILLIS);
    const chosen = { all: passed, last: latest, none: onTime }[catchUp];

    const times = chosen.map((instant) => scheduleTimeAt(instant, task.zone));
    if (passed.length) await scheduleStore.fire(task.name, last, passed[passed.length - 1], times, catchUp === 'all');
    if (chosen.length < passed.length)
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
