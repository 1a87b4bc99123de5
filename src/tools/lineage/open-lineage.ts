import { randomUUID } from 'node:crypto';
import { LocalWriter } from '../../io/local-files.js';
import { HttpClient, httpUrl, type Pair } from '../../io/network/http.js';
import type { PlanningContext } from '../../planner/context.js';
import { keepSecret, maskSecrets } from '../../project/secrets.js';
import type { Variables } from '../../project/variables.js';
import type { Result } from '../../sdk/result.js';
import type { Run } from '../../sdk/run.js';
import { messageOf } from '../../values/errors.js';
import { Datasets } from './datasets.js';
import { Estate } from './estate.js';
import { GraphBuilder } from './graph.js';
import { eventDatasets, facet, PRODUCER, type EventDatasets } from './open-lineage-datasets.js';
import { loadSqlParser } from './sql-parser.js';
import { Visit } from './visit.js';

const SEND_MILLIS = 5000;

type Setting = (name: string) => string | undefined;

interface Reported {
  run: { runId: string };
  job: { namespace: string; name: string };
  /** The names of a job's entries that have started. */
  entries: Set<string>;
  variables: Variables;
  datasets?: EventDatasets;
}

/** A file that a step runs is part of that step's transformation, since it may run for every row. */
const isReported = ({ parent }: Run): boolean => !parent || (parent.kind === 'job' && isReported(parent));

function appendTo(file: string, event: string): void {
  const writer = new LocalWriter(file, { append: true });
  try {
    writer.write(`${event}\n`);
  } finally {
    writer.close();
  }
}

async function post(server: string, event: string, setting: Setting): Promise<void> {
  const url = httpUrl(
    `${server.replace(/\/$/, '')}/${(setting('OPENLINEAGE_ENDPOINT') ?? 'api/v1/lineage').replace(/^\//, '')}`,
  );
  const key = setting('OPENLINEAGE_API_KEY');
  const headers: Pair[] = [['Content-Type', 'application/json']];
  if (key) headers.push(['Authorization', `Bearer ${keepSecret(key)}`]);
  const client = new HttpClient({ signal: AbortSignal.timeout(SEND_MILLIS) });
  try {
    const status = await client.request(
      { url, method: 'POST', headers, body: Buffer.from(event) },
      (answer) => answer.status,
    );
    if (status >= 300) throw new Error(`${url.host} answered with the status ${status}.`);
  } finally {
    client.close();
  }
}

/** A job has only the datasets of its own entries that ran, since the files that it runs have events of their own. */
async function datasetsOf(
  run: Run,
  { variables, entries }: Reported,
  runtime: PlanningContext,
): Promise<EventDatasets> {
  const builder = new GraphBuilder();
  const datasets = new Datasets(builder);
  const estate = new Estate(builder, datasets, runtime, ({ parent }) => !parent || run.kind !== 'job');
  const parameters = Object.fromEntries(run.definition.parameters.map(({ name }) => [name, variables.get(name) ?? '']));
  await estate.trace(new Visit(estate, run.definition, { variables, parameters }));
  datasets.finish();
  return eventDatasets(builder.finish(), datasets.all, ({ name }) => run.kind !== 'job' || !name || entries.has(name));
}

/** Executes a run, and sends events for it and for each file that its jobs run. A fault in that never fails the run. */
export async function executeWithEvents(top: Run, context: PlanningContext, setting: Setting): Promise<Result> {
  await loadSqlParser();
  const runtime = { ...context, workspace: context.workspace.detached(), outputGuard: undefined };
  const [server, file] = [setting('OPENLINEAGE_URL'), setting('SAMOVAR_OPENLINEAGE_FILE')];
  const destinations = new Set<(event: string) => void | Promise<void>>();
  if (file) destinations.add((event) => appendTo(file, event));
  if (server) destinations.add((event) => post(server, event, setting));
  const warn = (error: unknown): void =>
    top.log.minimal(`Warning: OpenLineage events are missing from here on. ${messageOf(error)}`);
  const reported = new WeakMap<Run, Reported>();
  let sending = Promise.resolve();

  function emit(run: Run, eventType: string, message?: string): void {
    const own = reported.get(run) as Reported;
    const parent = run.parent && reported.get(run.parent);
    const facets = {
      parent: parent && facet('ParentRunFacet', '1-2-0', { run: parent.run, job: parent.job }),
      errorMessage:
        message &&
        facet('ErrorMessageRunFacet', '1-0-1', { message: maskSecrets(message), programmingLanguage: 'JavaScript' }),
    };
    const head = { eventType, eventTime: new Date().toISOString(), run: { ...own.run, facets }, job: own.job };
    const hasDatasets = run.kind !== 'job' || eventType !== 'START';
    async function send(): Promise<void> {
      if (hasDatasets && destinations.size) own.datasets ??= await datasetsOf(run, own, runtime);
      const schemaURL = 'https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent';
      const event = JSON.stringify({ ...head, ...own.datasets, producer: PRODUCER, schemaURL });
      for (const destination of destinations) {
        try {
          await destination(event);
        } catch (error) {
          // A server that is down would otherwise hold up the end of the run once for each event.
          destinations.delete(destination);
          warn(error);
        }
      }
    }
    sending = sending.then(send).catch(warn);
  }

  const stop = top.observe({
    runStarted(run) {
      if (!isReported(run)) return;
      const job = { namespace: setting('OPENLINEAGE_NAMESPACE') ?? 'samovar', name: run.definition.name };
      const parent = run.parent && reported.get(run.parent);
      if (parent) job.name = `${parent.job.name}.${job.name}`;
      // A job's entries may set variables, which the names of its later datasets have.
      const variables = run.kind === 'job' ? run.variables : run.variables.copy();
      reported.set(run, { run: { runId: randomUUID() }, job, entries: new Set(), variables });
      emit(run, 'START');
    },
    entryStarted: (job, { name }) => reported.get(job)?.entries.add(name),
    runFinished(run, { ok, stopped }) {
      if (!reported.has(run)) return;
      if (ok) emit(run, 'COMPLETE');
      else emit(run, stopped && !run.failure ? 'ABORT' : 'FAIL', run.failure?.message);
    },
  });
  const result = await top.execute();
  stop();
  await sending;
  return result;
}
