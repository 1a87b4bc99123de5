import { logLevels } from '../../sdk/log.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { consoleSink, print } from '../print.js';
import { stopOnSignals } from '../process.js';
import { parameterOption, projectOptions } from '../project-options.js';
import { atLeastOne, supervisionOptions } from '../task-options.js';

const options = {
  from: { type: 'string', demandOption: true, describe: 'The first business date, such as 2024-01-31' },
  to: { type: 'string', demandOption: true, describe: 'The last business date' },
  parallel: { type: 'number', default: 1, describe: 'How many days run at once' },
  'keep-going': { type: 'boolean', default: false, describe: 'Go on to later days after one fails' },
  rerun: { type: 'boolean', default: false, describe: 'Also run the days that have succeeded' },
  ...parameterOption,
  ...projectOptions,
  level: { choices: logLevels, describe: 'How much to log in the history' },
  ...supervisionOptions,
} as const;

export default defineCommand({
  usage: 'backfill <task>',
  summary: 'Run a task for each day of a range that has not succeeded',
  options,
  async run(argv: Arguments<typeof options, { task: string }>) {
    const { backfill, execute, History, isDone, readTaskFile, settingsOf, taskNamed } = await import('../tasks.js');
    const taskFile = readTaskFile(argv.root ?? '.', settingsOf(argv));
    const task = taskNamed(taskFile, argv.task);
    const history = await History.open(taskFile.common.history);
    const days = await backfill(task, {
      history,
      execute,
      signal: stopOnSignals(),
      from: argv.from,
      to: argv.to,
      parallel: atLeastOne('parallel', argv.parallel),
      keepsGoing: argv['keep-going'],
      reruns: argv.rerun,
      onLog: (line) => line.level === 'Error' && consoleSink(line),
      onDay: ({ date, status, message }) => print(`${date} ${status}${message ? `: ${message}` : ''}\n`),
    }).finally(() => history.close());
    const left = days.filter((day) => !isDone(day)).length;
    print(`${days.length - left} of ${days.length} days are done.${left ? ' The same command runs the rest.' : ''}\n`);
    return left ? 1 : 0;
  },
});
