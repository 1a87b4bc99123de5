import { existsSync } from 'node:fs';
import type { RunRecord } from '../../service/history/run-record.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { print } from '../print.js';
import { rootOption } from '../project-options.js';
import { atLeastOne, historyOption } from '../task-options.js';

const options = {
  task: { type: 'string', describe: 'List only the runs of this task' },
  limit: { type: 'number', default: 20, describe: 'How many runs to list' },
  compare: { type: 'string', array: true, nargs: 2, conflicts: 'task', describe: 'Show how two runs differ: RUN RUN' },
  json: { type: 'boolean', describe: 'Print JSON' },
  ...rootOption,
  ...historyOption,
} as const;

export default defineCommand({
  usage: 'history [run]',
  summary: 'List the latest runs, show one with its log, or compare two',
  options,
  async run(argv: Arguments<typeof options, { run?: string }>) {
    const { compareRuns, comparisonText, History, historyText, readTaskFile, runText, settingsOf } =
      await import('../tasks.js');
    if (argv.compare && (argv.compare.length !== 2 || argv.run !== undefined))
      throw new Error('--compare takes two runs.');
    const location = settingsOf(argv).history ?? readTaskFile(argv.root ?? '.').common.history;
    if (!location.includes('://') && !existsSync(location)) throw new Error(`There is no history at ${location}.`);
    const history = await History.open(location);
    async function find(id: string): Promise<RunRecord> {
      const run = await history.runs.find(id);
      if (!run) throw new Error(`No run, or more than one, has an id that starts with "${id}".`);
      return run;
    }
    try {
      if (argv.compare) {
        const comparison = compareRuns(await find(argv.compare[0]), await find(argv.compare[1]));
        print(argv.json ? `${JSON.stringify(comparison)}\n` : comparisonText(comparison));
        return 0;
      }
      if (argv.run === undefined) {
        const runs = await history.list(atLeastOne('limit', argv.limit), argv.task);
        print(argv.json ? `${JSON.stringify(runs)}\n` : historyText(runs));
        return 0;
      }
      const run = await find(argv.run);
      const { text: log } = await history.logs.read(run.id);
      print(argv.json ? `${JSON.stringify({ ...run, log })}\n` : runText(run, log));
      return 0;
    } finally {
      await history.close();
    }
  },
});
