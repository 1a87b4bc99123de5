import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { Hono, type Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { kindOfFile } from '../../document/file-names.js';
import { markup, type Content, type Html } from '../../formats/html.js';
import { normalizeName } from '../../io/file-system/names.js';
import { localStats, newTemporaryFolder, readLocalFile } from '../../io/local-files.js';
import { cleanUpNow } from '../../io/process/clean-up.js';
import { extensions, FileRepository, type FileKind } from '../../project/repository.js';
import { SERVLET_VARIABLE } from '../../project/variables.js';
import { logLevels, logTime } from '../../sdk/log.js';
import type { StepStatistics } from '../../tools/run/statistics.js';
import { attempt } from '../../values/errors.js';
import { failureText, isActive, type RunRecord, type RunStatus, type RunSummary } from '../history/run-record.js';
import { underRoot } from '../processes/root.js';
import type { TaskFile } from '../tasks/task-file.js';
import { taskOf } from '../tasks/task.js';
import { loginOf } from './guards.js';
import type { Runner, Started } from './runner.js';

/** Carte's word for each kind of file, in paths, parameters and tags. */
const words = { job: 'job', transformation: 'trans' } as const;
/** How many recent runs are searched for a name. */
const RECENT = 1000;
/** A status holds its log in one text, so it has only so many of the last lines. */
const MAX_LOG_LINES = 100_000;

/** Clients wait for exactly these texts. */
const statusTexts: Record<RunStatus, string> = {
  waiting: 'Waiting',
  running: 'Running',
  succeeded: 'Finished',
  failed: 'Finished (with errors)',
  skipped: 'Finished (with errors)',
  stopped: 'Stopped',
};

const tag = (name: string, content: Content): Html => markup`<${name}>${content}</${name}>\n`;
const tags = (contents: Record<string, Content>): Html[] => Object.entries(contents).map((pair) => tag(...pair));

const xml = (context: Context, content: Html, status: ContentfulStatusCode = 200): Response =>
  context.body(`<?xml version="1.0" encoding="UTF-8"?>\n${content.text}`, status, {
    'content-type': 'text/xml; charset=UTF-8',
  });

export const webResult = (context: Context, status: ContentfulStatusCode, message: string, id = ''): Response =>
  xml(context, tag('webresult', tags({ result: status === 200 ? 'OK' : 'ERROR', message, id })), status);

/** The part of Carte's HTTP API that schedulers use. */
export function carte(runner: Runner): Hono {
  const app = new Hono();
  const serve = (
    name: string,
    answer: (context: Context, given: Record<string, string>) => Promise<Response>,
  ): void => {
    app.on(['GET', 'POST'], `/${name}`, async (context) => {
      const form = context.req.method === 'POST' ? new URLSearchParams(await context.req.text()) : [];
      return answer(context, { ...context.req.query(), ...Object.fromEntries(form) });
    });
  };

  serve('executeJob', async (context, given) => {
    const { run } = await start(runner, 'job', given, callerOf(context));
    return webResult(context, 200, 'Job started', run.id);
  });
  serve('executeTrans', async (context, given) => {
    const folder = newTemporaryFolder('samovar-servlet-');
    const answer = path.join(folder, 'answer');
    try {
      const started = await start(runner, 'transformation', given, callerOf(context), { [SERVLET_VARIABLE]: answer });
      const { run } = await started.done;
      if (run.status !== 'succeeded') return webResult(context, 500, failureText(run), run.id);
      if (!localStats(answer)) return webResult(context, 200, 'Transformation finished', run.id);
      return context.body(new Uint8Array(readLocalFile(answer)), 200, { 'content-type': 'text/plain; charset=UTF-8' });
    } finally {
      cleanUpNow(folder);
    }
  });
  for (const kind of ['job', 'transformation'] as const) {
    serve(`${words[kind]}Status`, async (context, given) => {
      const run = await find(runner, kind, given);
      const earliest = (await runner.history.logs.length(run.id)) - MAX_LOG_LINES;
      const from = Math.max(0, earliest, Number.parseInt(given.from) || 0);
      return xml(context, statusOf(run, details(run, from, await runner.history.logs.read(run.id, from))));
    });
    serve(kind === 'job' ? 'stopJob' : 'stopTrans', async (context, given) => {
      const run = await find(runner, kind, given);
      if (runner.stop(run.id, callerOf(context)) || !isActive(run))
        return webResult(context, 200, `${nameOf(run)} is stopping.`, run.id);
      throw new HTTPException(409, { message: 'Another process has this run.' });
    });
  }
  serve('status', async (context) => {
    const runs = await runner.history.list(RECENT);
    const listed = (kind: FileKind): Html[] => runs.filter((run) => kindOf(run) === kind).map((run) => statusOf(run));
    const lists = { transstatuslist: listed('transformation'), jobstatuslist: listed('job') };
    return xml(context, tag('serverstatus', tags({ statusdesc: 'Online', ...lists })));
  });
  return app;
}

const callerOf = (context: Context): string => `${loginOf(context).username} (Carte)`;
const kindOf = ({ file }: RunSummary): FileKind => kindOfFile(file);
const nameOf = ({ name, file }: RunSummary): string => name || path.parse(file).name;

interface Place {
  file: string;
  repository?: string;
}

/**
 * Finds the file that a request names. Airflow's plugin sends the `rep` of its connection with every path, also with
 * that of a file, and the name need not be in a repositories.xml here.
 */
function findPlace(name: string, rep: string | undefined, { folder, common }: TaskFile): Place | undefined {
  const isInside = (file: string): boolean => attempt(() => underRoot(folder, file)) !== undefined;
  const inRepository = (root: string): Place => ({ file: new FileRepository(root).folder(name), repository: root });
  const asFile = { file: normalizeName(name), repository: common.repository };
  let places: Place[] = [asFile];
  if (rep) {
    const listed = common.repository ? undefined : attempt(() => FileRepository.listed(rep)?.root);
    const roots = [...(listed && isInside(listed) ? [listed] : []), path.resolve(folder, common.repository ?? '')];
    places = [...roots.map(inRepository), ...(path.isAbsolute(asFile.file) && isInside(asFile.file) ? [asFile] : [])];
  }
  return places
    .map((place) => ({ ...place, file: underRoot(folder, place.file) }))
    .find(({ file }) => localStats(file)?.isFile);
}

function start(
  runner: Runner,
  kind: FileKind,
  given: Record<string, string>,
  startedBy: string,
  own = {},
): Promise<Started> {
  const { folder, common } = runner.taskFile;
  const { rep, level: levelName, [words[kind]]: name } = given;
  if (!name) throw new HTTPException(400, { message: `The parameter "${words[kind]}" is missing.` });
  const named = name.toLowerCase().endsWith(extensions[kind]) ? name : name + extensions[kind];
  const place = findPlace(named, rep, runner.taskFile);
  if (!place) throw new HTTPException(404, { message: `Unable to find the ${kind} ${name}.` });
  const { file, repository } = place;

  const level = logLevels.find((each) => each.toLowerCase() === levelName?.toLowerCase()) ?? common.level ?? 'Basic';
  const reservedKeys = ['rep', 'user', 'pass', 'level', words[kind], SERVLET_VARIABLE];
  const values = Object.fromEntries(Object.entries(given).filter(([key]) => !reservedKeys.includes(key)));
  // Retries are off, because the caller has its own and polls a single run id.
  const task = taskOf(path.relative(folder, file), folder, common, { file, level, repository, retries: 0 });
  return runner.start(task, {
    startedBy,
    values: { ...values, ...own },
    allowsUnsetOutputs: true,
    repositoryName: rep,
  });
}

/** Finds a run by its id. Without an id, finds the latest run whose job, transformation or file has the name. */
async function find({ history }: Runner, kind: FileKind, { id, name }: Record<string, string>): Promise<RunRecord> {
  const isNamed = (run: RunSummary): boolean =>
    kindOf(run) === kind && [run.name, path.parse(run.file).name, path.basename(run.file)].includes(name);
  const run = await history.runs.find(id || ((await history.list(RECENT)).find(isNamed)?.id ?? ''));
  if (run && kindOf(run) === kind) return run;
  throw new HTTPException(404, { message: `The ${kind} ${name ?? id ?? ''} could not be found.` });
}

function statusOf(run: RunSummary, more?: Html[]): Html {
  const word = words[kindOf(run)];
  const facts = { id: run.id, status_desc: statusTexts[run.status], log_date: `${logTime(run.startedAt)}.000` };
  return tag(`${word}status`, [tag(`${word}name`, nameOf(run)), tags(facts), more]);
}

function details(run: RunRecord, from: number, log: { text: string; endLine: number }): Html[] {
  const hasFailed = !isActive(run) && run.status !== 'succeeded';
  return tags({
    error_desc: failureText(run),
    ...(kindOf(run) === 'job' ? {} : { paused: 'N', stepstatuslist: run.steps.map((step) => stepStatus(run, step)) }),
    first_log_line_nr: from,
    last_log_line_nr: log.endLine,
    result: tags({ nr_errors: hasFailed ? 1 : 0, result: run.status === 'succeeded' ? 'Y' : 'N' }),
    logging_string: `<![CDATA[${gzipSync(log.text).toString('base64')}]]>`,
  });
}

const stepStatus = (run: RunRecord, step: StepStatistics): Html =>
  tag(
    'stepstatus',
    tags({
      stepname: step.step,
      copy: 0,
      linesRead: step.read,
      linesWritten: step.written,
      linesInput: step.input,
      linesOutput: step.output,
      linesUpdated: step.updated,
      linesRejected: step.rejected,
      errors: step.errors,
      statusDescription: stepStatusOf(run),
      seconds: step.seconds.toFixed(1),
    }),
  );

function stepStatusOf(run: RunRecord): string {
  if (isActive(run)) return 'Running';
  return run.status === 'succeeded' ? 'Finished' : 'Stopped';
}
