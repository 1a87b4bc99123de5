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
import type { History } from '../history/history.js';
import { historyIn } from '../history/location.js';
import { tryLock } from '../history/lock.js';
import { finalStatus, localUser, Recording, type Start } from '../history/recording.js';
import type { RunConditions, RunRecord } from '../history/run-record.js';
import { failedOutcome, type Executor, type Outcome, type RunRequest } from '../processes/request.js';
import type { Task } from './task.js';

export interface TaskContext {
  history?: History;
  execute: Executor;
  /** If the reason for its abort is a text, that says who stopped the task. */
  signal: AbortSignal;
  /** It defaults to the user of this process. */
  startedBy?: string;
  unrecorded?: RunConditions['unrecorded'];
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
  const log = new Log(task.name, 'Minimal', onLog ? [onLog] : []);
  const execute = maskingWebhooks(task, context.execute);
  const record = async (attempt: number, firstAttempt?: string): Promise<Recording> => {
    const start = { ...startOf(task, time, request, context), attempt, firstAttempt };
    const recording = await Recording.start(context.history, start, task.keep, log);
    await context.onRecorded?.(recording.run);
    return recording;
  };

  const lock = task.lock ? await tryLock(task.history ?? historyIn(path.dirname(task.file)), task.name) : undefined;
  if (task.lock && !lock) {
    const outcome = failedOutcome(task.file, `${task.name} is running already.`);
    return { ...outcome, run: await (await record(1)).finish(outcome.report, 'skipped') };
  }
  try {
    let recording = await record(1);
    for (;;) {
      const { attempt, firstAttempt } = recording.run;
      const outcome = await attemptRun(request, recording, { ...context, execute });
      const status = finalStatus(outcome.report.ok, signal.aborted);
      const retries = status === 'failed' && !outcome.cannotRun && attempt <= task.retries;
      const run = await recording.finish(outcome.report, status, {
        retryAt: retries ? Date.now() + task['retry-delay'] : 0,
        stoppedBy: status === 'stopped' ? stopperOf(signal) : '',
      });
      if (retries) {
        log.minimal(`Attempt ${attempt} failed. The next starts in ${task['retry-delay'] / 1000} s.`);
        if (await sleep(task['retry-delay'], true, { signal }).catch(() => false)) {
          const failed = recording;
          recording = await record(attempt + 1, firstAttempt).finally(() => failed.endWait());
          continue;
        }
        await recording.endWait(stopperOf(signal));
      }
      for (const problem of await alertOfRun(task, run, outcome.report, Boolean(context.history))) log.error(problem);
      return { ...outcome, run };
    }
  } finally {
    await lock?.release();
  }
}

const stopperOf = ({ reason }: AbortSignal): string => (typeof reason === 'string' ? reason : 'a signal');

/** What the history keeps of how a task was started. */
function startOf(task: Task, time: ScheduleTime, request: RunRequest, context: TaskContext): Omit<Start, 'attempt'> {
  const { level, repository, retries } = task;
  const { startedBy = localUser(), unrecorded } = context;
  const { allowsUnsetOutputs, repositoryName } = request;
  return {
    task: task.name,
    file: task.file,
    startedBy,
    parameters: { [task['date-param']]: businessDateOf(time), ...context.request?.values, ...request.parameters },
    variables: request.project.variables,
    conditions: { time, level, attempts: retries + 1, repository, repositoryName, allowsUnsetOutputs, unrecorded },
  };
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
