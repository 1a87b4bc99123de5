import { logLevels } from '../../sdk/log.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { parameterOption, projectOptions } from '../project-options.js';
import { atLeastOne, supervisionOptions } from '../task-options.js';

const options = {
  from: { type: 'string', demandOption: true, describe: 'The first business date, such as 2024-01-31' },
  to: { type: 'string', demandOption: true, describe: 'The last business date' },
  parallel: { type: 'number', default: 1, describe: 'How many days run at once' },
  'keep-going': { type: 'boolean', default: false, describe: 'Go on to later days after one fails' },
  rerun: { type: 'boolean', default: false, describe: 'Also run the days that have succeeded' },
  alone: { type: 'boolean', default: false, describe: 'Run no other task, whatever `after` says' },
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
    const { runBackfill } = await import('../run-backfill.js');
    return runBackfill(argv, {
      from: argv.from,
      to: argv.to,
      parallel: atLeastOne('parallel', argv.parallel),
      keepsGoing: argv['keep-going'],
      reruns: argv.rerun,
      isAlone: argv.alone,
    });
  },
});
