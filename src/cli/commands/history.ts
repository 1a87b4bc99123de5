import { existsSync } from 'node:fs';
import { defineCommand, type Arguments } from '../define-command.js';
import { print } from '../print.js';
import { rootOption } from '../project-options.js';
import { atLeastOne, historyOption } from '../task-options.js';

const options = {
  task: { type: 'string', describe: 'List only the runs of this task' },
  limit: { type: 'number', default: 20, describe: 'How many runs to list' },
  json: { type: 'boolean', describe: 'Print JSON' },
  ...rootOption,
  ...historyOption,
} as const;

export default defineCommand({
  usage: 'history [run]',
  summary: 'List the latest runs, or show one with its log',
  options,
  async run(argv: Arguments<typeof options, { run?: string }>) {
    const { History, historyText, readTaskFile, runText, settingsOf } = await import('../tasks.js');
    const location = settingsOf(argv).history ?? readTaskFile(argv.root ?? '.').common.history;
    if (!location.includes('://') && !existsSync(location)) throw new Error(`There is no history at ${location}.`);
    const history = await History.open(location);
    try {
      if (argv.run === undefined) {
        const runs = await history.list(atLeastOne('limit', argv.limit), argv.task);
        print(argv.json ? `${JSON.stringify(runs)}\n` : historyText(runs));
        return 0;
      }
      const run = await history.find(argv.run);
      if (!run) throw new Error(`No run, or more than one, has an id that starts with "${argv.run}".`);
      const { text: log } = await history.log(run.id);
      print(argv.json ? `${JSON.stringify({ ...run, log })}\n` : runText(run, log));
      return 0;
    } finally {
      await history.close();
    }
  },
});
