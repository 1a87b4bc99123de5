import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { variablesOfLayers, withDates } from '../../project/project-file.js';
import { businessDateOf, formatWall, scheduleTimeAt, type ScheduleTime } from '../../project/task-dates.js';
import { Log, type LogSink } from '../../sdk/log.js';
import { withProjectFiles } from '../../tools/run/repointing/project-files.js';
import { asSupervised, type Progress } from '../../tools/run/run-file.js';
import { messageOf } from '../../values/errors.js';
import { alertOfRun } from '../alerts/task-alerts.js';
import { maskingWebhooks } from '../alerts/masking-webhooks.js';
import type { History, RunRecord } from '../history/history.js';
import { historyIn } from '../history/location.js';
import { tryLock } from '../history/lock.js';
import { finalStatus, Recording } from '../history/recording.js';
import { failedOutcome, type Executor, type Outcome, type RunRequest } from '../processes/request.js';
import type { Task } from './task.js';

export interface TaskContext {
  history?: History;
  execute: Executor;
  signal: AbortSignal;
  /** The schedule time. It defaults to now. */
  time?: ScheduleTime;
  /** Additions to the request that is built from the task. */
  request?: Pick<RunRequest, 'root' | 'values' | 'isScheduled' | 'allowsUnsetOutputs' | 'repositoryName'>;
  onLog?: LogSink;
  onProgress?: (progress: Progress) => void;
  /** Called for each attempt, once it is in the history. */
  onRecorded?: (run: RunRecord) => unknown;
}

export interface TaskOutcome extends Outcome {
  run: RunRecord;
}

/** Runs a task under its lock, retries it as often as it allows, and sends its notifications. */
export async function runTask(task: Task, context: TaskContext): Promise<TaskOutcome> {
  const { signal, onLog } = context;
  const time = context.time ?? scheduleTimeAt(Date.now(), task.zone);
  const request = requestOf(task, time, context.request);
  const { variables } = request.project;
  const log = new Log(task.name, 'Minimal', onLog ? [onLog] : []);
  const execute = maskingWebhooks(task, context.execute);
  const record = async (attempt: number): Promise<Recording> => {
    const parameters = {
      [task['date-param']]: businessDateOf(time),
      ...context.request?.values,
      ...request.parameters,
    };
    const start = { task: task.name, file: task.file, businessDate: businessDateOf(time), attempt, parameters };
    const recording = await Recording.start(context.history, { ...start, variables }, task.keep, log);
    await context.onRecorded?.(recording.run);
    return recording;
  };

  const lock = task.lock ? await tryLock(task.history ?? historyIn(path.dirname(task.file)), task.name) : undefined;
  if (task.lock && !lock) {
    const outcome = failedOutcome(task.file, `${task.name} is running already.`);
    return { ...outcome, run: await (await record(1)).finish(outcome.report, 'skipped') };
  }
  try {
    for (let attempt = 1; ; attempt++) {
      const recording = await record(attempt);
      const outcome = await attemptRun(request, recording, { ...context, execute });
      const run = await recording.finish(outcome.report, finalStatus(outcome.report.ok, signal.aborted));
      if (run.status === 'failed' && !outcome.cannotRun && attempt <= task.retries) {
        log.minimal(`Attempt ${attempt} failed. The next starts in ${task['retry-delay'] / 1000} s.`);
        if (await sleep(task['retry-delay'], true, { signal }).catch(() => false)) continue;
      }
      for (const problem of await alertOfRun(task, run, outcome.report, Boolean(context.history))) log.error(problem);
      return { ...outcome, run };
    }
  } finally {
    await lock?.release();
  }
}

async function attemptRun(request: RunRequest, recording: Recording, context: TaskContext): Promise<Outcome> {
  const { file, folder, parameters } = request;
  const onLog: LogSink = (line) => {
    recording.log(line);
    context.onLog?.(line);
  };
  let project: RunRequest['project'];
  try {
    project = await withProjectFiles(file, { ...request.project, root: folder }, { parameters, onLog });
  } catch (error) {
    return { ...failedOutcome(file, messageOf(error)), cannotRun: true };
  }
  const onProgress = (progress: Progress): void => {
    recording.progress(progress);
    context.onProgress?.(progress);
  };
  return context
    .execute({ ...request, project }, { signal: context.signal, onStart: () => recording.begin(), onLog, onProgress })
    .then((outcome) => ({ ...outcome, report: asSupervised(outcome.report) }))
    .catch((error: unknown) => failedOutcome(file, messageOf(error)));
}

function requestOf(task: Task, time: ScheduleTime, extra: TaskContext['request']): RunRequest {
  return {
    ...extra,
    folder: task.folder,
    file: task.file,
    project: {
      variables: variablesOfLayers(task.variableLayers, task.folder, time),
      connections: task.connection,
      endpoints: task.endpoint,
      paths: task['map-path'],
      repository: task.repository,
      plugins: task.plugin,
      scope: task.scope,
    },
    parameters: withDates(task.param, time),
    values: {
      [task['date-param']]: businessDateOf(time),
      'system.biz.date': businessDateOf(time).replaceAll('-', ''),
      'system.biz.curdate': formatWall(time, 'yyyyMMdd'),
      'system.datetime': formatWall(time, 'yyyyMMddHHmmss'),
      ...extra?.values,
    },
    arguments: task.arguments,
    level: task.level,
    timeoutMillis: task.timeout,
    queue: task.queue,
    spread: task.spread,
  };
}
