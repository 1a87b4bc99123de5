import { scheduleTimeAt, type ScheduleTime } from '../../project/task-dates.js';
import type { Log } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import type { History, RunRecord } from '../history/history.js';
import { ScheduleStore } from '../history/schedule-store.js';
import { execute } from '../processes/executor.js';
import type { Executor } from '../processes/request.js';
import { underRoot } from '../processes/root.js';
import { runTask, type TaskOutcome } from '../tasks/run-task.js';
import type { TaskFile } from '../tasks/task-file.js';
import type { Task } from '../tasks/task.js';
import { Semaphore } from './semaphore.js';

/** How many runs may wait for a slot. */
const MAX_WAITING = 100;

export class BusyError extends Error {}

export interface StartOptions {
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
  attempts: RunRecord[];
  stopping: AbortController;
  ended?: Promise<unknown>;
}

/** Starts and stops the server's runs, and limits how many are active at once. */
export class Runner {
  readonly scheduleStore: ScheduleStore;
  onFinished: (run: RunRecord) => void = () => undefined;
  readonly #underway = new Set<ActiveTask>();
  readonly #slots: Semaphore;
  #isClosed = false;

  constructor(
    readonly taskFile: TaskFile,
    readonly history: History,
    private readonly concurrency: number,
    private readonly log: Log,
  ) {
    this.scheduleStore = new ScheduleStore(history.store);
    this.#slots = new Semaphore(concurrency);
  }

  /** The latest attempt of each task that is under way. */
  get runs(): RunRecord[] {
    return [...this.#underway].flatMap(({ attempts }) => attempts.slice(-1));
  }

  get isFull(): boolean {
    return this.#isClosed || this.#underway.size >= this.concurrency + MAX_WAITING;
  }

  isRunning(task: Task): boolean {
    return [...this.#underway].some((each) => each.task === task);
  }

  /** Resolves once the run is in the history. */
  async start(task: Task, { time = scheduleTimeAt(Date.now(), task.zone), ...given }: StartOptions): Promise<Started> {
    const root = this.taskFile.folder;
    underRoot(root, task.file);
    if (this.isFull) throw new BusyError('The server takes no more runs for now.');
    const underway: ActiveTask = { task, attempts: [], stopping: new AbortController() };
    this.#underway.add(underway);
    const inSlot: Executor = (request, watcher) => this.#slots.use(watcher.signal, () => execute(request, watcher));
    return new Promise((resolve, reject) => {
      const done: Promise<TaskOutcome> = runTask(task, {
        history: this.history,
        execute: inSlot,
        signal: underway.stopping.signal,
        time,
        request: { ...given, root, isScheduled: task.schedule !== undefined },
        onLog: ({ subject, level, text }) => subject === task.name && level === 'Error' && this.log.error(text),
        onRecorded: async (run) => {
          if (underway.attempts.push(run) > 1) return;
          await this.#makeFollowersDue(task, time);
          resolve({ run, done });
        },
      });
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
  stop(id: string): boolean {
    const underway = this.#findByAttempt(id);
    underway?.stopping.abort();
    return Boolean(underway);
  }

  canStop(id: string): boolean {
    return Boolean(this.#findByAttempt(id));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { stopping } of this.#underway) stopping.abort();
    await Promise.all([...this.#underway].map(async ({ ended }) => ended));
  }

  #findByAttempt(id: string): ActiveTask | undefined {
    return [...this.#underway].find(({ attempts }) => attempts.some((run) => run.id === id));
  }

  /** Dependent tasks become due when the task starts, so that a crash just after its success cannot lose them. */
  async #makeFollowersDue({ name }: Task, time: ScheduleTime): Promise<void> {
    for (const task of this.taskFile.tasks.values()) {
      if (task.schedule !== undefined || !task.after?.includes(name)) continue;
      await this.scheduleStore
        .add({ task: task.name, time })
        .catch((error: unknown) => this.log.error(messageOf(error)));
    }
  }
}
