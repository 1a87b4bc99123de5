import path from 'node:path';
import { Hono } from 'hono';
import { z } from 'zod';
import { kindOfFile } from '../../../document/file-names.js';
import { Workspace } from '../../../project/workspace.js';
import { runDiagram } from '../../../tools/reports/run-page.js';
import { isActive, runStatuses, type RunRecord } from '../../history/run-record.js';
import { hashOf } from '../../history/run-trace.js';
import { underRoot } from '../../processes/root.js';
import { loginOf } from '../guards.js';
import type { Diagram, Failure, Part, RunDetails, RunFile, RunPage } from '../protocol.js';
import { date, orRefuse, queryOf, refuse, runWith } from './requests.js';
import type { Service } from './service.js';
import { shownPath, shownRun } from './shown.js';

const search = z.object({
  task: z.string().optional(),
  status: z.enum(runStatuses).optional(),
  from: date.optional(),
  to: date.optional(),
  words: z.string().max(200).optional(),
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(500).default(50),
});

/** The history, and each of its runs. */
export function runRoutes({ runner }: Service): Hono {
  const { history } = runner;
  const root = runner.taskFile.folder;
  return new Hono()
    .get('/runs', async (context) => {
      const { offset, limit, ...filter } = queryOf(context, search);
      const runs = await history.runs.search(filter, limit + 1, offset);
      return context.json({ runs: runs.slice(0, limit).map(shownRun), hasMore: runs.length > limit } satisfies RunPage);
    })
    .get('/runs/:id', async (context) => {
      const run = await runWith(runner, context.req.param('id'));
      return context.json({
        ...shownRun(run),
        files: pathsOf(run).map((file) => fileOf(run, file, root)),
        parameters: run.parameters,
        failure: failureOf(run, root),
        attempts: (await history.runs.attemptsOf(run)).map(shownRun),
        attemptsAllowed: run.conditions?.attempts,
        canStop: runner.canStop(run.id),
      } satisfies RunDetails);
    })
    .get('/runs/:id/diagram', async (context) => {
      const run = await runWith(runner, context.req.param('id'));
      const file = pathsOf(run).find((each) => shownPath(root, each) === context.req.query('file'));
      if (!file) refuse(404, 'The run has no such file.');
      const definition = await orRefuse(() => new Workspace().load(underRoot(root, file)));
      const versions = (run.files ?? []).flatMap((each) => (each.file === file ? each.sha256 : []));
      const hasChanged = versions.length > 0 && !versions.includes(hashOf(definition));
      return context.json({ svg: runDiagram(definition, run).text, hasChanged } satisfies Diagram);
    })
    .post('/runs/:id/stop', async (context) => {
      const run = await runWith(runner, context.req.param('id'));
      if (!runner.stop(run.id, loginOf(context).username) && (isActive(run) || run.retryAt))
        refuse(409, 'Another process has this run.');
      return context.json({});
    });
}

function pathsOf({ file, entries, steps, files = [], failure }: RunRecord): string[] {
  const others = [...files, ...entries, ...steps, ...(failure ? [failure] : [])];
  return [...new Set([file, ...others.map((each) => each.file)])];
}

function fileOf(run: RunRecord, file: string, root: string): RunFile {
  const entries = run.entries.filter((each) => each.file === file);
  const steps = run.steps.filter((each) => each.file === file);
  const calls = (run.calls ?? []).filter((each) => each.file === file);
  const childrenOf = (name: string): string[] =>
    calls.flatMap(({ caller, child }) => (caller === name ? shownPath(root, child) : []));
  const unfinished = isActive(run) ? 'running' : 'stopped';
  const stepState = stateOfSteps(run, file);
  const parts: Part[] = [
    ...entries.map(({ entry: name, ok, runs, seconds }): Part => {
      const outcome = ok ? 'succeeded' : 'failed';
      return { name, state: ok === undefined ? unfinished : outcome, seconds, runs, children: childrenOf(name) };
    }),
    ...steps.map(({ step: name, seconds, errors, read, written, input, output, updated, rejected }): Part => {
      const counters = { read, written, input, output, updated, rejected };
      return { name, state: errors ? 'failed' : stepState, seconds, counters, children: childrenOf(name) };
    }),
  ];
  const name = entries.at(0)?.job ?? steps.at(0)?.transformation;
  const isJob = entries.length > 0 || kindOfFile(file) === 'job';
  return { file: shownPath(root, file), name: name || path.parse(file).name, isJob, parts };
}

/** The history keeps no state for a step, so one without errors has that of its transformation. */
function stateOfSteps(run: RunRecord, file: string): Part['state'] {
  if (run.steps.some((step) => step.file === file && step.errors)) return 'stopped';
  const call = run.calls?.findLast(({ child }) => child === file);
  const caller = run.entries.find(({ file: job, entry }) => job === call?.file && entry === call.caller);
  if (caller?.ok || run.status === 'succeeded') return 'succeeded';
  if (isActive(run)) return 'running';
  return !run.calls && file !== run.file && run.status === 'failed' ? 'succeeded' : 'stopped';
}

function failureOf({ failure, failedRows }: RunRecord, root: string): Failure | undefined {
  if (!failure) return undefined;
  const row = failedRows?.find(({ file, step }) => file === failure.file && step === failure.step);
  return { ...failure, file: shownPath(root, failure.file), row: row && { number: row.number, fields: row.fields } };
}
