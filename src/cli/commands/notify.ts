import { defineCommand, type Arguments } from '../define-command.js';
import { print } from '../print.js';
import { rootOption } from '../project-options.js';
import { alertOptions } from '../task-options.js';

const options = {
  test: { type: 'boolean', describe: 'Send a test alert to each address and webhook' },
  ...rootOption,
  ...alertOptions,
} as const;

export default defineCommand({
  usage: 'notify [task]',
  summary: 'Try the alerts of samovar.yaml, or of one task',
  options,
  async run(argv: Arguments<typeof options, { task?: string }>) {
    if (!argv.test) throw new Error('Add --test to send a test alert to each address and webhook.');
    const { readTaskFile, settingsOf, taskNamed, testAlerts } = await import('../tasks.js');
    const taskFile = readTaskFile(argv.root ?? '.', settingsOf(argv));
    const deliveries = testAlerts(
      argv.task ? [[argv.task, taskNamed(taskFile, argv.task)]] : [['all tasks', taskFile.common], ...taskFile.tasks],
    );
    const outcomes: boolean[] = [];
    for await (const { isSent, message } of deliveries) {
      print(`${message}\n`);
      outcomes.push(isSent);
    }
    if (!outcomes.length) throw new Error('There is nobody to alert. Set notify in samovar.yaml, or give --notify.');
    return outcomes.includes(false) ? 1 : 0;
  },
});
