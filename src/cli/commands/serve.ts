import { Log } from '../../sdk/log.js';
import { loginsIn } from '../../service/processes/logins.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { consoleSink } from '../print.js';
import { stopOnSignals } from '../process.js';
import { rootOption } from '../project-options.js';
import { atLeastOne, historyOption, queueOption } from '../task-options.js';

const options = {
  ...rootOption,
  host: { type: 'string', default: '127.0.0.1', describe: 'The address to listen on' },
  port: { type: 'number', default: 8080, describe: 'The port to listen on' },
  concurrency: { type: 'number', default: 4, describe: 'How many runs may be active at once' },
  ...historyOption,
  ...queueOption,
} as const;

export default defineCommand({
  usage: 'serve',
  summary: "Run tasks on their schedules, with a web page, metrics and Carte's API",
  options,
  async run(argv: Arguments<typeof options, object>) {
    const logins = loginsIn(process.env);
    if (!argv.host) throw new Error('--host takes an address.');
    const { readTaskFile, settingsOf } = await import('../tasks.js');
    const { serve } = await import('../../service/server/server.js');
    await serve(() => readTaskFile(argv.root ?? '.', settingsOf(argv)), {
      host: argv.host,
      port: argv.port,
      logins,
      concurrency: atLeastOne('concurrency', argv.concurrency),
      log: new Log('samovar', 'Basic', [consoleSink]),
      signal: stopOnSignals({ isService: true }),
    });
    return 0;
  },
});
