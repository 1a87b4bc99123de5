import { Hono } from 'hono';
import { z } from 'zod';
import { addDays, businessDateOf, datesBetween, formatWall } from '../../../project/task-dates.js';
import { DAY, zoneNamed } from '../../../values/zone.js';
import type { RunsOfDay } from '../../history/run-queries.js';
import type { TaskState } from '../../history/task-store.js';
import { businessDateAt } from '../../tasks/calendar.js';
import type { Task } from '../../tasks/task.js';
import { isUnmet } from '../deadlines.js';
import type { Day, Overview, Run, TaskRow } from '../protocol.js';
import { date, queryOf } from './requests.js';
import type { Service } from './service.js';
import { shownPath, shownRun } from './shown.js';

const MAX_FAILURES = 200;
/** The time that the scheduler gets to start a run before its date counts as missing. */
const START_MILLIS = 5000;

const query = z.object({
  to: date.optional(),
  days: z.coerce.number().int().min(1).max(371).default(28),
  task: z.string().optional(),
});

/** What the history says of a range of dates. Its keys are a date and then a task's name. */
interface Facts {
  now: number;
  today: string;
  dates: string[];
  runs: Map<string, RunsOfDay>;
  due: Set<string>;
  hasSucceeded: (task: string, date: string) => boolean;
  states: Map<string, TaskState>;
}

/** The grid of tasks and business dates. */
export const overviewRoutes = (service: Service): Hono =>
  new Hono().get('/overview', async (context) => context.json(await overviewOf(service, queryOf(context, query))));

async function overviewOf(service: Service, { to, days, task: only }: z.output<typeof query>): Promise<Overview> {
  const { history, taskFile } = service.runner;
  const now = Date.now();
  const zones = [taskFile.common, ...taskFile.tasks.values()].map(({ zone = '' }) => businessDateAt(now, { zone }));
  const today = addDays(zones.sort()[zones.length - 1], 1);
  const last = to ?? today;
  const first = addDays(last, 1 - days);
  const runs = await history.runs.days(first, last, only);
  const facts: Facts = {
    now,
    today,
    dates: datesBetween(first, last),
    runs: new Map(runs.map((day) => [day.latest.businessDate + day.latest.task, day])),
    due: new Set((await history.schedules.due()).map(({ task, time }) => businessDateOf(time) + task)),
    hasSucceeded: await history.tasks.successes(first, last),
    states: await history.tasks.states(),
  };
  const others = runs.map(({ latest }) => latest.task).sort();
  const names = only === undefined ? [...new Set([...taskFile.tasks.keys(), ...others])] : [only];
  const tasks = await Promise.all(names.map((name) => rowOf(service, name, facts)));

  const recent = only === undefined ? await history.runs.failedSince(now - DAY, MAX_FAILURES) : [];
  const standing = tasks.flatMap(({ settings, latest }) => (settings && latest && hasFailed(latest) ? latest : []));
  const failures = new Map([...standing, ...recent.map(shownRun)].map((run) => [run.id, run]));
  return { dates: facts.dates, today, tasks, failures: [...failures.values()], backfills: service.backfills.list };
}

const hasFailed = ({ state }: Run): boolean => state === 'failed' || state === 'retrying';

async function rowOf(service: Service, name: string, facts: Facts): Promise<TaskRow> {
  const { history, taskFile } = service.runner;
  const task = taskFile.tasks.get(name);
  const latest = await history.runs.latest(name, facts.today);
  const days = facts.dates.map((day) => dayOf(service, name, day, facts));
  const row = { name, latest: latest && shownRun(latest), days };
  if (!task) return row;

  const next = service.scheduler.next.get(name);
  return {
    ...row,
    settings: {
      file: shownPath(taskFile.folder, task.file),
      schedules: task.schedule ?? [],
      after: task.after ?? [],
      zone: zoneNamed(task.zone).id,
      deadline: task.deadline === undefined ? undefined : formatWall(task.deadline, 'HH:mm'),
    },
    next: next === Infinity ? undefined : next,
    paused: facts.states.get(name)?.paused,
    late: await latenessOf(service, task, facts),
  };
}

async function latenessOf(
  { scheduler, runner }: Service,
  task: Task,
  { now, states }: Facts,
): Promise<TaskRow['late']> {
  const [deadline] = scheduler.calendar.passedDeadlines(task, now);
  const state = states.get(task.name);
  if (!deadline || !state || state.paused) return undefined;
  const isBeforeItsTime = deadline.date < state.firstDate && deadline.date < businessDateAt(now, task);
  return !isBeforeItsTime && (await isUnmet(runner.history, task, deadline.date)) ? deadline : undefined;
}

function dayOf({ scheduler: { calendar }, backfills }: Service, name: string, date: string, facts: Facts): Day {
  const { latest, count: runs = 0 } = facts.runs.get(date + name) ?? {};
  const day: Day = { date, state: 'none', runs };
  if (latest) {
    const { id, state, seconds, rows, message } = shownRun(latest);
    Object.assign(day, { state, run: { id, seconds, rows, message } });
  } else if (facts.hasSucceeded(name, date)) day.state = 'succeeded';

  const task = calendar.tasks.get(name);
  if (!task || ['waiting', 'running', 'retrying'].includes(day.state)) return day;
  if (backfills.hasQueued(name, date)) return { ...day, state: 'waiting', note: 'It waits its turn in a backfill.' };
  if (day.state !== 'none') return day;

  const { firstDate = facts.today, paused } = facts.states.get(name) ?? {};
  if (facts.due.has(date + name)) {
    const lacking = (task.after ?? []).filter((earlier) => !facts.hasSucceeded(earlier, date));
    const note = lacking.length ? `It waits for ${lacking.join(', ')}.` : 'It waits its turn.';
    return { ...day, state: 'waiting', note: paused ? 'It waits to be resumed.' : note };
  }
  const isMissing = date >= firstDate && (calendar.dueAt(task, date) ?? Infinity) <= facts.now - START_MILLIS;
  return isMissing ? { ...day, state: 'missing' } : day;
}
