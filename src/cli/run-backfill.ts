import { datesBetween, scheduleTimeFor } from '../project/task-dates.js';
import type { LogSink } from '../sdk/log.js';
import { History } from '../service/history/history.js';
import { unrecordedIn } from '../service/history/run-record.js';
import { execute } from '../service/processes/executor.js';
import { backfill, isDone, type BackfillOptions } from '../service/tasks/backfill.js';
import { Calendar } from '../service/tasks/calendar.js';
import { runTask } from '../service/tasks/run-task.js';
import { readTaskFile, taskNamed } from '../service/tasks/task-file.js';
import { consoleSink, print } from './print.js';
import { stopOnSignals } from './process.js';
import { settingsOf, type TaskArguments } from './task-settings.js';

type Choices = Pick<BackfillOptions, 'parallel' | 'keepsGoing' | 'reruns' | 'isAlone'> & { from: string; to: string };

/** Runs `samovar backfill`, and returns its exit code. */
export async function runBackfill(
  argv: TaskArguments & { task: string; root?: string },
  { from, to, ...choices }: Choices,
): Promise<number> {
  const dates = datesBetween(from, to);
  if (!dates.length) throw new Error('--from is after --to.');
  const settings = settingsOf(argv);
  const task = taskNamed(readTaskFile(argv.root ?? '.', settings), argv.task);
  // A parameter must be declared by its file, so those of the command line are for the named task alone.
  const { tasks, common } = readTaskFile(argv.root ?? '.', { ...settings, param: undefined });
  const history = await History.open(common.history);
  const signal = stopOnSignals();
  const onLog: LogSink = (line) => line.level === 'Error' && consoleSink(line);
  const context = { history, execute, signal, onLog, unrecorded: unrecordedIn(settings) };
  const days = await backfill(task, {
    ...choices,
    history,
    signal,
    dates,
    calendar: new Calendar(tasks.set(task.name, task)),
    run: (each, date) => runTask(each, { ...context, time: scheduleTimeFor(date) }),
    onDay: ({ date, status, message }) => print(`${date} ${status}${message ? `: ${message}` : ''}\n`),
  }).finally(() => history.close());
  const left = days.filter((day) => !isDone(day)).length;
  print(`${days.length - left} of ${days.length} days are done.${left ? ' The same command runs the rest.' : ''}\n`);
  return left ? 1 : 0;
}
