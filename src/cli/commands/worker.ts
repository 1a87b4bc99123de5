import { Log } from '../../sdk/log.js';
import { defineCommand, type Arguments } from '../define-command.js';
import { consoleSink } from '../print.js';
import { stopOnSignals } from '../process.js';
import { rootOption } from '../project-options.js';
import { atLeastOne, queueOption } from '../task-options.js';

const options = {
  ...rootOption,
  ...queueOption,
  concurrency: { type: 'number', default: 2, describe: 'How many runs it takes at once, and how many parts of runs' },
  lease: { type: 'number', default: 30, describe: 'Seconds without contact after which a run is abandoned' },
} as const;

const SHORTEST_LEASE = 5;

export default defineCommand({
  usage: 'worker',
  summary: 'Take runs from a queue',
  options,
  async run(argv: Arguments<typeof options, object>) {
    const { readTaskFile, settingsOf } = await import('../tasks.js');
    const { folder, common } = readTaskFile(argv.root ?? '.', settingsOf(argv));
    if (!common.queue) throw new Error('Name the queue with --queue, or at the top of samovar.yaml.');
    if (!(argv.lease >= SHORTEST_LEASE)) throw new Error(`--lease takes ${SHORTEST_LEASE} seconds or more.`);
    const { work } = await import('../../service/queue/worker.js');
    await work({
      queue: common.queue,
      root: folder,
      connections: common.connection,
      concurrency: atLeastOne('concurrency', argv.concurrency),
      leaseMillis: Math.round(argv.lease * 1000),
      log: new Log('samovar', 'Basic', [consoleSink]),
      signal: stopOnSignals({ isService: true }),
    });
    return 0;
  },
});
