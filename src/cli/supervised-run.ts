import path from 'node:path';
import { resolveLocalPath } from '../io/file-system/file-system.js';
import { History } from '../service/history/history.js';
import { unrecordedIn } from '../service/history/run-record.js';
import { execute } from '../service/processes/executor.js';
import { scheduleTimeFor } from '../project/task-dates.js';
import { runTask, type TaskContext, type TaskOutcome } from '../service/tasks/run-task.js';
import { readTaskFile, taskNamed } from '../service/tasks/task-file.js';
import { taskOf } from '../service/tasks/task.js';
import { settingsOf, type TaskArguments } from './task-settings.js';

/** Runs a task of samovar.yaml, or a file as if it were one. */
export async function superviseRun(
  argv: TaskArguments & { file: string; root?: string; date?: string },
  isTask: boolean,
  context: Pick<TaskContext, 'signal' | 'onLog' | 'onProgress'>,
): Promise<TaskOutcome> {
  const settings = settingsOf(argv);
  const file = resolveLocalPath(argv.file);
  const task = isTask
    ? taskNamed(readTaskFile(argv.root ?? '.', settings), argv.file)
    : taskOf(path.basename(file), path.resolve(argv.root ?? '.'), settings, { file });
  const time = argv.date === undefined ? undefined : scheduleTimeFor(argv.date);
  const history = task.history ? await History.open(task.history) : undefined;
  const unrecorded = unrecordedIn(settings);
  const outcome = await runTask(task, { ...context, history, execute, time, unrecorded }).finally(() =>
    history?.close(),
  );
  if (outcome.cannotRun) throw new Error(outcome.report.failure?.message);
  return outcome;
}
