import { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { htmlTable, markup, type Content, type Html } from '../../formats/html.js';
import { businessDateOf, formatWall, scheduleTimeAt, scheduleTimeFor } from '../../project/task-dates.js';
import { Workspace } from '../../project/workspace.js';
import { runDiagrams, runFigures } from '../../tools/reports/run-page.js';
import { messageOf } from '../../values/errors.js';
import { zoneNamed } from '../../values/zone.js';
import { failureText, runCells, runHeading } from '../history/history-text.js';
import { isActive, type RunRecord, type RunSummary } from '../history/history.js';
import type { DueRun } from '../history/schedule-store.js';
import { underRoot } from '../processes/root.js';
import type { Task } from '../tasks/task.js';
import { framed } from './page-frame.js';
import type { Runner } from './runner.js';
import type { Scheduler } from './scheduler.js';

const LISTED_RUNS = 50;
const SHOWN_LINES = 500;

const badge = ({ status }: RunSummary): Html => markup`<span class="badge ${status}">${status}</span>`;
const linkTo = ({ id }: RunSummary, content: Content): Html => markup`<a href="/runs/${id}">${content}</a>`;

const runTable = (runs: RunSummary[]): Html =>
  htmlTable(
    [
      runHeading,
      ...runs.map((run) => {
        const [id, task, date, attempt, , ...times] = runCells(run);
        return [linkTo(run, id), task, date, attempt, badge(run), ...times];
      }),
    ],
    'llllllr',
  );

/** The web page: the tasks, the history, and each run. */
export function pages(runner: Runner, scheduler: Scheduler): Hono {
  const { history, taskFile } = runner;
  const workspace = new Workspace();
  workspace.admit = (file) => underRoot(taskFile.folder, file);
  const runWith = async (id: string): Promise<RunRecord> => (await history.find(id)) ?? missing('run');

  return new Hono()
    .get('/', async (context) => {
      const only = context.req.query('task');
      const due = await runner.scheduleStore.due();
      const rows: Content[][] = [['Task', 'Schedule', 'Next run', 'Last run', 'Start for a business date']];
      for (const task of taskFile.tasks.values())
        rows.push(taskCells(task, scheduler.next.get(task.name), due, (await history.list(1, task.name)).at(0)));
      return context.html(
        framed('samovar', true, {
          tasks: markup`<h2>Tasks</h2>${htmlTable(rows)}`,
          history: markup`<h2>History${only && ` of ${only}`}</h2>${runTable(await history.list(LISTED_RUNS, only))}`,
        }),
      );
    })
    .get('/runs/:id', async (context) => {
      const run = await runWith(context.req.param('id'));
      const log = await history.log(run.id, (await history.logLength(run.id)) - SHOWN_LINES);
      const stop = markup`<form method="post" action="/runs/${run.id}/stop"><button>Stop</button></form>`;
      return context.html(
        framed(`${run.task}: ${run.status}`, isActive(run) || runner.canStop(run.id), {
          title: markup`<h1>${run.task} ${badge(run)}</h1>${runner.canStop(run.id) && stop}<p>${failureText(run)}</p>`,
          facts: [runTable([run]), htmlTable([['Parameter', 'Value'], ...Object.entries(run.parameters)])],
          diagrams: diagramsOf(run, workspace),
          steps: runFigures(run),
          log: markup`<h2>Log</h2><a href="/runs/${run.id}/log">All ${log.endLine} lines</a><pre>${log.text}</pre>`,
        }),
      );
    })
    .get('/runs/:id/log', async (context) => {
      const { id } = await runWith(context.req.param('id'));
      return context.text((await history.log(id)).text);
    })
    .post('/runs/:id/stop', async (context) => {
      const { id } = await runWith(context.req.param('id'));
      runner.stop(id);
      return context.redirect(`/runs/${id}`, 303);
    })
    .post('/tasks/:name/start', async (context) => {
      const task = taskFile.tasks.get(context.req.param('name')) ?? missing('task');
      const date = new URLSearchParams(await context.req.text()).get('date');
      const { run } = await runner.start(task, { time: date ? requestedTime(date) : undefined });
      return context.redirect(`/runs/${run.id}`, 303);
    });
}

function missing(what: string): never {
  throw new HTTPException(404, { message: `There is no such ${what}.` });
}

function requestedTime(date: string): number {
  try {
    return scheduleTimeFor(date);
  } catch (error) {
    throw new HTTPException(400, { message: messageOf(error) });
  }
}

function taskCells(task: Task, next = Infinity, due: DueRun[], last: RunSummary | undefined): Content[] {
  const { name, schedule, after, zone } = task;
  const dates = due.filter((each) => each.task === name).map(({ time }) => businessDateOf(time));
  const path = encodeURIComponent(name);
  return [
    markup`<a href="/?task=${path}">${name}</a>`,
    [schedule, after?.length ? `after ${after.join(', ')}` : ''].filter(Boolean).join(', '),
    [
      next < Infinity && `${formatWall(scheduleTimeAt(next, zone), 'yyyy-MM-dd HH:mm:ss')} ${zoneNamed(zone).id}`,
      dates.length > 0 && markup`<div>Waiting to run for ${[...new Set(dates)].join(', ')}</div>`,
    ],
    last && linkTo(last, badge(last)),
    markup`<form method="post" action="/tasks/${path}/start"><input type="date" name="date" aria-label="Business date of ${name}"><button aria-label="Start ${name}">Start</button></form>`,
  ];
}

/** The files of an old run may have moved since. */
function diagramsOf(run: RunRecord, workspace: Workspace): Html {
  try {
    return runDiagrams(run, workspace);
  } catch (error) {
    return markup`<p>There is no diagram: ${messageOf(error)}</p>`;
  }
}
