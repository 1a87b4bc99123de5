import { defineEntry, flag, integer, path, required } from '../../sdk/index.js';
import { inputFile } from '../../io/input-file.js';
import { SECOND } from '../../values/zone.js';
import { sleep } from '../shared/sleep.js';

const COMMENT = "This filename was added by a 'Wait for a file' job entry";

export default defineEntry({
  type: 'WAIT_FOR_FILE',
  role: 'support',
  summary: 'Waits until a file or folder is there.',
  settings: {
    file: required(path('filename')),
    timeout: integer('maximum_timeout', { default: 0, about: 'In seconds; 0 waits without end.' }),
    interval: integer('check_cycle_time', { default: 60, about: 'The seconds between looks.' }),
    succeedsOnTimeout: flag('success_on_timeout'),
    waitsForSize: flag('file_size_check', { about: 'Then waits until it stops growing.' }),
    addsToResult: flag('add_filename_result'),
  },
  async run({ settings, log, signal, addResultFile }) {
    const interval = (settings.interval < 1 ? 60 : settings.interval) * SECOND;
    const deadline = settings.timeout > 0 ? performance.now() + settings.timeout * SECOND : Infinity;
    let file = await inputFile(settings.file);
    log.basic(`Waiting for ${file.path}.`);
    while (file.kind === 'missing') {
      const left = deadline - performance.now();
      if (left <= 0) {
        log.basic(`${file.path} did not appear within ${settings.timeout} seconds.`);
        return settings.succeedsOnTimeout;
      }
      await sleep(Math.min(interval, left), signal);
      file = await inputFile(settings.file);
    }
    for (let size = -1; settings.waitsForSize && size !== file.size; file = await inputFile(settings.file)) {
      size = file.size;
      await sleep(interval, signal);
    }
    if (settings.addsToResult && file.kind === 'file') addResultFile(file.path, 'GENERAL', COMMENT);
    return true;
  },
});
