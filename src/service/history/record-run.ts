import path from 'node:path';
import { scheduleTimeAt } from '../../project/task-dates.js';
import type { Definition } from '../../project/workspace.js';
import type { RunOptions } from '../../runtime/runtime.js';
import type { Result } from '../../sdk/result.js';
import type { Run } from '../../sdk/run.js';
import { createTopRun, executeTopRun } from '../../tools/run/launch.js';
import type { ProjectOptions } from '../../tools/run/project.js';
import { asSupervised, reportOf } from '../../tools/run/run-file.js';
import { shownFile, Statistics } from '../../tools/run/statistics.js';
import { History } from './history.js';
import { DEFAULT_KEEP, finalStatus, localUser, Recording } from './recording.js';
import { unrecordedIn } from './run-record.js';
import { RunTrace } from './run-trace.js';

/** Runs a file in this process, as pan and kitchen do, and records it in a history under its file name. */
export async function recordRun(
  location: string,
  definition: Definition,
  options: RunOptions,
  { variables, connections, endpoints, paths, plugins }: ProjectOptions,
): Promise<{ run: Run; result: Result }> {
  const file = shownFile(definition.file);
  const { log, parameters = {}, runtime } = options;
  const history = await History.open(location);
  const time = scheduleTimeAt(Date.now(), '');
  const unrecorded = unrecordedIn({
    var: variables,
    connection: connections,
    endpoint: endpoints,
    'map-path': paths,
    plugin: plugins,
    arguments: options.arguments?.filter(Boolean),
  });
  const conditions = {
    time,
    level: log.level,
    attempts: 1,
    repository: runtime.workspace.repository?.root,
    unrecorded,
  };
  const start = { task: path.basename(file), file, attempt: 1, startedBy: localUser(), parameters, conditions };
  const recording = await Recording.start(history, start, DEFAULT_KEEP, log);
  const statistics = new Statistics();
  const trace = new RunTrace();
  runtime.observers.push(statistics, trace);
  const run = createTopRun(definition, {
    ...options,
    log: log.child(log.subject, log.level, (line) => recording.log(line)),
  });
  recording.begin();
  const result = await executeTopRun(run, options.runtime);
  const report = asSupervised({ ...reportOf(run, statistics, result), ...trace.findings });
  await recording.finish(report, finalStatus(report.ok, report.stopped));
  await history.close();
  return { run, result };
}
