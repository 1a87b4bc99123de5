import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { scheduleTimeFor } from '../../project/task-dates.js';
import type { Log } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import { MINUTE } from '../../values/zone.js';
import { backfill, isDone, type BackfillOptions } from '../tasks/backfill.js';
import type { DayPlan } from '../tasks/day-plan.js';
import type { TaskOutcome } from '../tasks/run-task.js';
import type { Task } from '../tasks/task.js';
import type { Backfill } from './protocol.js';
import type { Runner } from './runner.js';

/** How long a backfill is still listed after its end. */
const SHOWN_MILLIS = 10 * MINUTE;
const WAIT_MILLIS = 100;

type Choices = Pick<BackfillOptions, 'calendar' | 'dates' | 'parallel' | 'keepsGoing' | 'reruns' | 'isAlone'>;

interface Turn {
  by: string;
  signal: AbortSignal;
  /** Whether a task may start while it runs for another date. */
  mayOverlap: boolean;
}

interface Underway {
  shown: Backfill;
  /** The names of the tasks that are still to start, by date. */
  queued: Map<string, Set<string>>;
  stopping: AbortController;
  ended: Promise<unknown>;
}

/** The backfills that were started from the page. They end with the server. */
export class Backfills {
  readonly #all = new Map<string, Underway>();

  constructor(
    private readonly runner: Runner,
    private readonly log: Log,
  ) {}

  get list(): Backfill[] {
    return [...this.#all.values()].map(({ shown }) => shown);
  }

  hasQueued(task: string, date: string): boolean {
    return [...this.#all.values()].some(({ queued }) => queued.get(date)?.has(task));
  }

  /** `plans` has a plan for each of the dates. */
  start(task: Task, choices: Choices, plans: readonly DayPlan[], by: string): Backfill {
    const { dates } = choices;
    const range = { from: dates[0], to: dates[dates.length - 1], days: dates.length };
    const shown: Backfill = { id: randomUUID(), task: task.name, by, ...range, done: 0, isActive: true };
    const queued = new Map(dates.map((date, i) => [date, new Set(plans[i].tasks.map(({ name }) => name))]));
    const stopping = new AbortController();
    const ended = backfill(task, {
      ...choices,
      history: this.runner.history,
      signal: stopping.signal,
      run: (each, date) => this.#run(each, date, { by, signal: stopping.signal, mayOverlap: choices.parallel > 1 }),
      onDay: (day) => {
        queued.delete(day.date);
        if (isDone(day)) shown.done++;
        else shown.problem ??= `${day.date} ${day.status}${day.message ? `: ${day.message}` : '.'}`;
      },
    })
      .catch((error: unknown) => {
        if (stopping.signal.aborted) return;
        shown.problem = messageOf(error);
        this.log.error(`The backfill of ${task.name} has ended: ${shown.problem}`);
        stopping.abort('an error of its backfill');
      })
      .finally(() => {
        shown.isActive = false;
        queued.clear();
        setTimeout(() => this.#all.delete(shown.id), SHOWN_MILLIS).unref();
      });
    this.#all.set(shown.id, { shown, queued, stopping, ended });
    return shown;
  }

  /** Stops a backfill and its runs. One that has ended is taken off the list. */
  stop(id: string, by: string): void {
    const underway = this.#all.get(id);
    if (underway?.shown.isActive) {
      underway.shown.stoppedBy = by;
      underway.stopping.abort(by);
    } else this.#all.delete(id);
  }

  async close(by: string): Promise<void> {
    for (const { stopping } of this.#all.values()) stopping.abort(by);
    await Promise.all([...this.#all.values()].map(({ ended }) => ended));
  }

  /** If the task is already running for the date, that run's outcome counts. */
  async #run(task: Task, date: string, { by, signal, mayOverlap }: Turn): Promise<TaskOutcome> {
    const { runner } = this;
    const mustWait = (): boolean => !mayOverlap && runner.isRunning(task) && !runner.outcomeOf(task, date);
    while (mustWait()) await sleep(WAIT_MILLIS, undefined, { signal });
    const other = runner.outcomeOf(task, date);
    if (other) return other;
    const startedBy = `${by} (backfill)`;
    const { run, done } = await runner.start(task, { time: scheduleTimeFor(date), startedBy, isAlone: true });
    for (const { queued } of this.#all.values()) queued.get(date)?.delete(task.name);
    const stop = (): unknown => runner.stop(run.id, String(signal.reason));
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    return done.finally(() => signal.removeEventListener('abort', stop));
  }
}
