import { runWith, type Preparation } from '../run-file.js';
import type { Outcome, RunRequest, RunWatcher } from './request.js';
import { underRoot } from './root.js';

/** Runs a request in this process, which must run nothing else. */
export async function runRequest(request: RunRequest, watcher: Omit<RunWatcher, 'onStart'>): Promise<Outcome> {
  const { file, root, project, parameters, values = {}, level } = request;
  const prepare: Preparation = (_, { runtime, variables }) => {
    if (root) runtime.workspace.admit = (other) => underRoot(root, other);
    runtime.workspace.admit?.(file);
    runtime.isScheduled = request.isScheduled;
    variables.setAll(values);
    return { parameters: { ...values, ...parameters } };
  };
  const options = { ...project, ...watcher, parameters, arguments: request.arguments, logLevel: level };
  return { report: await runWith(file, options, prepare) };
}
