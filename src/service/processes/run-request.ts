import { cluster } from '../../sdk/cluster.js';
import { bottleneckIn, runWith, type Preparation, type Progress } from '../../tools/run/run-file.js';
import { RunTrace } from '../history/run-trace.js';
import { asPart, type PartEnd } from '../queue/parts.js';
import { QueueWorkers } from '../queue/queue-workers.js';
import type { Outcome, RunRequest, RunWatcher } from './request.js';
import { underRoot } from './root.js';

/** Runs a request in this process, which must run nothing else. */
export async function runRequest(request: RunRequest, watcher: Omit<RunWatcher, 'onStart'>): Promise<Outcome> {
  const { file, root, project, parameters, values = {}, level } = request;
  const trace = new RunTrace();
  const workers = request.queue ? new QueueWorkers(request, trace) : undefined;
  cluster.workers = workers;
  function withParts({ steps, entries }: Progress): Progress {
    const own = { steps, entries, ...trace.findings };
    return workers?.withParts(own) ?? own;
  }
  let part: PartEnd | undefined;
  const prepare: Preparation = (definition, start) => {
    const { runtime, variables } = start;
    if (root) runtime.workspace.admit = (other) => underRoot(root, other);
    runtime.workspace.admit?.(definition.file);
    const { repository } = runtime.workspace;
    if (repository) repository.name = request.repositoryName;
    if (request.part) return asPart(request.part, (end) => (part = end))(definition, start);
    runtime.isScheduled = request.isScheduled;
    variables.setAll(values);
    return { parameters: { ...values, ...parameters } };
  };
  const options = {
    ...project,
    ...watcher,
    observer: trace,
    parameters,
    arguments: request.arguments,
    logLevel: level,
    isPart: Boolean(request.part),
    allowsUnsetOutputs: request.allowsUnsetOutputs,
  };
  const report = await runWith(file, { ...options, onProgress: (own) => watcher.onProgress(withParts(own)) }, prepare);
  const progress = withParts(report);
  return { report: { ...report, ...progress, bottleneck: bottleneckIn(progress) }, part };
}
