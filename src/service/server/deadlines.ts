import { formatWall, scheduleTimeAt } from '../../project/task-dates.js';
import type { Log } from '../../sdk/log.js';
import { zoneNamed } from '../../values/zone.js';
import { alertOfLateTask } from '../alerts/task-alerts.js';
import type { History } from '../history/history.js';
import type { RunSummary } from '../history/run-record.js';
import type { Calendar, Deadline } from '../tasks/calendar.js';
import type { Task } from '../tasks/task.js';

/** The schedule under which the history keeps a task's last checked deadline. No task's name has a space. */
export const deadlineKey = ({ name }: Task): string => `${name} deadline`;

/** Whether no run of a task has succeeded for a date. A later run for the same date does not undo a success. */
export async function isUnmet(history: History, { name }: Task, date: string): Promise<boolean> {
  if (await history.hasSucceeded(name, date)) return false;
  return !(await history.runs.search({ task: name, from: date, to: date, status: 'succeeded' }, 1)).length;
}

/** Sends one alert for each deadline that a task misses, also across restarts and between servers. */
export class Deadlines {
  /** The latest deadline that this server knows to be checked, by task. */
  readonly #checked = new WeakMap<Task, number>();
  readonly #sending = new Set<Promise<unknown>>();

  constructor(
    private readonly history: History,
    private readonly log: Log,
  ) {}

  /** Of the deadlines that passed while no server ran, only the latest is checked. */
  async check(task: Task, calendar: Calendar, now: number, isPaused: boolean): Promise<void> {
    if (task.deadline === undefined) return;
    const [deadline = { date: '', at: 0 }] = calendar.passedDeadlines(task, now);
    if (this.#checked.get(task) === deadline.at) return;
    const { schedules } = this.history;
    const last = await schedules.lastFired(deadlineKey(task), now);
    if (deadline.at > last) {
      const isLate = !isPaused && (await isUnmet(this.history, task, deadline.date));
      const [run] = await this.history.runs.search({ task: task.name, from: deadline.date, to: deadline.date }, 1);
      const isOurs = await schedules.fire(deadlineKey(task), last, deadline.at, [], false);
      if (isOurs && isLate) this.#alert(task, deadline, run);
    }
    this.#checked.set(task, deadline.at);
  }

  /** Waits for the alerts that are on their way. */
  async close(): Promise<void> {
    await Promise.all(this.#sending);
  }

  /** A slow webhook must not hold up the schedules, so nothing waits for it. */
  #alert(task: Task, { date, at }: Deadline, run: RunSummary | undefined): void {
    const time = `${formatWall(scheduleTimeAt(at, task.zone), 'yyyy-MM-dd HH:mm')} ${zoneNamed(task.zone).id}`;
    const message = `${task.name} had to succeed for ${date} by ${time}. ${stateOf(run)}`;
    const page = run ? `/runs/${run.id}` : `/task?name=${encodeURIComponent(task.name)}`;
    this.log.minimal(message);
    const sending = alertOfLateTask(task, { businessDate: date, message, page }).then((problems) => {
      for (const problem of problems) this.log.error(problem);
      this.#sending.delete(sending);
    });
    this.#sending.add(sending);
  }
}

function stateOf(run: RunSummary | undefined): string {
  if (!run || run.status === 'waiting' || run.status === 'skipped') return 'It has not started.';
  if (run.status === 'running') return 'It is still running.';
  if (run.status === 'stopped') return 'It was stopped.';
  return `${run.retryAt ? 'It has failed, and will be tried again.' : 'It has failed.'} ${run.message}`;
}
