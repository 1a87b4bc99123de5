import { once } from 'node:events';
import { hostname } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker, type Job } from 'bullmq';
import { hasName, mergeConnections } from '../../project/connection-names.js';
import { Log, type LogLine } from '../../sdk/log.js';
import { messageOf } from '../../values/errors.js';
import { failedOutcome, type Outcome, type RunRequest } from '../processes/request.js';
import { underRoot } from '../processes/root.js';
import { runInProcess } from '../processes/run-in-process.js';
import {
  backendOf,
  BEAT_MILLIS,
  POLL_MILLIS,
  queueAt,
  queueNames,
  type SenderState,
  type WorkerState,
} from './queues.js';

export interface WorkerOptions {
  queue: string;
  /** The worker runs only files under this folder. */
  root: string;
  /** The top-level URLs of the worker's samovar.yaml. They apply to connections that the sender does not repoint. */
  connections?: Record<string, string>;
  /** How many runs the worker takes at once. It takes the same number of parts in addition. */
  concurrency: number;
  /** How long the worker and a run's sender may be out of contact. */
  leaseMillis: number;
  log: Log;
  /** Stops the worker. Its runs are stopped too, and so fail. */
  signal: AbortSignal;
}

/** Takes runs from a queue until the signal is aborted. */
export async function work(options: WorkerOptions): Promise<void> {
  const { concurrency, leaseMillis, log, signal } = options;
  const [connection, backend] = backendOf(options.queue);
  const settings = {
    connection,
    concurrency,
    lockDuration: 2 * leaseMillis,
    stalledInterval: leaseMillis,
    maxStalledCount: 0,
  };
  const activeRuns = new Set<Promise<Outcome>>();
  const workers = Object.values(queueNames).map((name) => {
    const take = async (job: Job<SenderState, string>): Promise<string> =>
      JSON.stringify(await runJob(job, options, activeRuns));
    return new Worker(name, take, settings, backend as undefined).on('error', (error) => log.error(messageOf(error)));
  });
  const stopped = signal.aborted ? Promise.resolve() : once(signal, 'abort');
  await Promise.race([Promise.all(workers.map((worker) => worker.waitUntilReady())), stopped]);
  if (!signal.aborted) log.minimal(`Waiting for runs of the files in ${options.root}.`);
  await stopped;
  // If Redis is unreachable, closing would wait until it is back.
  const finalUpdatesSent = Promise.allSettled(activeRuns).then(() => sleep(2 * BEAT_MILLIS));
  await Promise.race([Promise.all(workers.map((worker) => worker.close())), finalUpdatesSent]);
}

/** Confines a request to the worker's root folder, and adds the worker's own connections. */
function confined(request: RunRequest, { root, queue, connections = {} }: WorkerOptions): RunRequest {
  const { folder, file, project } = request;
  for (const place of [folder, file, ...(project.plugins ?? [])]) underRoot(root, path.resolve(folder, place));
  const added = Object.keys(connections).filter((name) => !hasName(Object.keys(project.connections ?? {}), name));
  const { scope = { files: [], places: [], connections: [], tasks: [] } } = project;
  return {
    ...request,
    root: underRoot(root, request.root ?? root),
    queue,
    project: {
      ...project,
      connections: mergeConnections(connections, project.connections),
      scope: { ...scope, places: [...scope.places, root], connections: [...scope.connections, ...added] },
    },
  };
}

async function runJob(
  job: Job<SenderState, string>,
  options: WorkerOptions,
  activeRuns: Set<Promise<Outcome>>,
): Promise<Outcome> {
  const { leaseMillis, log } = options;
  if (!job.data.request) throw new Error('Another worker had started the run.');
  const request = JSON.parse(job.data.request) as RunRequest;
  const queue = queueAt(options.queue, job.queueName);
  const side: WorkerState = { beat: 0, worker: `${hostname()}:${process.pid}`, leaseMillis };
  const lines: LogLine[] = [];
  const stopping = new AbortController();
  const stop = (): void => stopping.abort();
  const watchdog = setTimeout(stop, leaseMillis);
  options.signal.addEventListener('abort', stop);
  if (options.signal.aborted) stop();

  let senderBeat = 0;
  const exchange = async (): Promise<void> => {
    const count = lines.length;
    if (count) await job.log(JSON.stringify(lines));
    lines.splice(0, count);
    await job.updateProgress({ ...side, beat: ++side.beat });
    const sender = (await queue.getJob(job.id as string))?.data;
    if (!sender || sender.stops) return stop();
    if (sender.beat !== senderBeat) watchdog.refresh();
    senderBeat = sender.beat;
  };
  const tryExchange = (): Promise<void> => exchange().catch((error: unknown) => log.error(messageOf(error)));

  try {
    // A run whose sender has died is not started.
    await tryExchange();
    while (!senderBeat && !stopping.signal.aborted) {
      await sleep(POLL_MILLIS);
      await tryExchange();
    }

    const onLog = (line: LogLine): void => {
      lines.push(line);
    };
    new Log('samovar', request.level, [onLog]).basic(`Running ${path.basename(request.file)} on ${side.worker}.`);
    const running = runInProcess(confined(request, options), {
      signal: stopping.signal,
      onStart: () => log.basic(`Running ${request.file}.`),
      onLog,
      onProgress: (progress) => (side.progress = progress),
    });
    activeRuns.add(running);
    void Promise.allSettled([running]).then(() => activeRuns.delete(running));
    for (;;) {
      const outcome = await untilNextHeartbeat(running);
      await tryExchange();
      if (outcome) return outcome;
    }
  } catch (error) {
    return { ...failedOutcome(request.file, `${messageOf(error)} (on the worker ${side.worker})`), cannotRun: true };
  } finally {
    clearTimeout(watchdog);
    options.signal.removeEventListener('abort', stop);
  }
}

/** Returns the result of `work`, or undefined if the next heartbeat is due first. */
const untilNextHeartbeat = <T>(work: Promise<T>): Promise<T | undefined> =>
  Promise.race([work, sleep(BEAT_MILLIS, undefined)]);
