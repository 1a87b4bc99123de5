import { businessDateOf, scheduleTimeAt, type ScheduleTime } from '../../project/task-dates.js';
import type { Log } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import type { History } from '../history/history.js';
import type { RunRecord } from '../history/run-record.js';
import { execute } from '../processes/executor.js';
import type { Executor } from '../processes/request.js';
import { underRoot } from '../processes/root.js';
import { runTask, type TaskOutcome } from '../tasks/run-task.js';
import type { TaskFile } from '../tasks/task-file.js';
import { hasSchedule, type Task } from '../tasks/task.js';
import { Semaphore } from './semaphore.js';

/** How many runs may wait for a slot. */
const MAX_WAITING = 100;

export class BusyError extends Error {}

export interface StartOptions {
  startedBy: string;
  /** Whether the tasks that follow it stay as they are. By default they become due. */
  isAlone?: boolean;
  time?: ScheduleTime;
  values?: Record<string, string>;
  allowsUnsetOutputs?: boolean;
  repositoryName?: string;
}

export interface Started {
  /** The task's first attempt. */
  run: RunRecord;
  done: Promise<TaskOutcome>;
}

/** A task from its first attempt to its last. */
interface ActiveTask {
  task: Task;
  businessDate: string;
  attempts: RunRecord[];
  stopping: AbortController;
  done?: Promise<TaskOutcome>;
  ended?: Promise<unknown>;
}

/** Starts and stops the server's runs, and limits how many are active at once. */
export class Runner {
  onFinished: (run: RunRecord) => void = () => undefined;
  readonly #underway = new Set<ActiveTask>();
  readonly #slots: Semaphore;
  #isClosed = false;

  constructor(
    /** A run keeps the settings that it started with when this is replaced. */
    public taskFile: TaskFile,
    readonly history: History,
    private readonly concurrency: number,
    private readonly log: Log,
  ) {
    this.#slots = new Semaphore(concurrency);
  }

  /** The latest attempt of each task that is under way. */
  get runs(): RunRecord[] {
    return [...this.#underway].flatMap(({ attempts }) => attempts.slice(-1));
  }

  get isFull(): boolean {
    return this.#isClosed || this.#underway.size >= this.concurrency + MAX_WAITING;
  }

  isRunning({ name }: Task): boolean {
    return [...this.#underway].some(({ task }) => task.name === name);
  }

  /** The outcome to come, if a task is under way for a date. */
  outcomeOf({ name }: Task, date: string): Promise<TaskOutcome> | undefined {
    return [...this.#underway].find(({ task, businessDate }) => task.name === name && businessDate === date)?.done;
  }

  /** Resolves once the run is in the history. */
  async start(task: Task, options: StartOptions): Promise<Started> {
    const { time = scheduleTimeAt(Date.now(), task.zone), startedBy, isAlone, ...given } = options;
    const root = this.taskFile.folder;
    underRoot(root, task.file);
    if (this.isFull) throw new BusyError('The server takes no more runs for now.');
    const underway: ActiveTask = {
      task,
      businessDate: businessDateOf(time),
      attempts: [],
      stopping: new AbortController(),
    };
    this.#underway.add(underway);
    const inSlot: Executor = (request, watcher) => this.#slots.use(watcher.signal, () => execute(request, watcher));
    return new Promise((resolve, reject) => {
      const done: Promise<TaskOutcome> = runTask(task, {
        history: this.history,
        execute: inSlot,
        signal: underway.stopping.signal,
        time,
        startedBy,
        request: { ...given, root, isScheduled: hasSchedule(task) },
        onLog: ({ subject, level, text }) => subject === task.name && level === 'Error' && this.log.error(text),
        onRecorded: async (run) => {
          if (underway.attempts.push(run) > 1) return;
          if (!isAlone) await this.#makeFollowersDue(task, time).catch((error) => this.log.error(messageOf(error)));
          resolve({ run, done });
        },
      });
      underway.done = done;
      underway.ended = done
        .then(({ run }) => {
          this.log.basic(`${task.name} ${run.status} for ${run.businessDate} (run ${run.id}).`);
          this.onFinished(run);
        })
        .catch((error: Error) => {
          this.log.error(`${task.name} could not start: ${messageOf(error)}`);
          reject(error);
        })
        .finally(() => this.#underway.delete(underway));
    });
  }

  /** Stops the task that the attempt belongs to. Returns false if there is no such task. */
  stop(id: string, by: string): boolean {
    const underway = this.#findByAttempt(id);
    underway?.stopping.abort(by);
    return Boolean(underway);
  }

  canStop(id: string): boolean {
    return Boolean(this.#findByAttempt(id));
  }

  async close(by: string): Promise<void> {
    this.#isClosed = true;
    for (const { stopping } of this.#underway) stopping.abort(by);
    await Promise.all([...this.#underway].map(async ({ ended }) => ended));
  }

  #findByAttempt(id: string): ActiveTask | undefined {
    return [...this.#underway].find(({ attempts }) => attempts.some((run) => run.id === id));
  }

  /** Dependent tasks become due when the task starts, so that a crash just after its success cannot lose them. */
  async #makeFollowersDue({ name }: Task, time: ScheduleTime): Promise<void> {
    const followers = [...this.taskFile.tasks.values()].filter(
      (task) => !hasSchedule(task) && task.after?.includes(name),
    );
    if (!followers.length) return;
    const states = await this.history.tasks.states();
    for (const follower of followers)
      if (!states.get(follower.name)?.paused) await this.history.schedules.add({ task: follower.name, time });
  }
}
