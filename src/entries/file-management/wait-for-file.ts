import { defineEntry, flag, integer, path, readsFile, required } from '../../sdk/index.js';
import { SECOND } from '../../values/zone.js';
import { sleep } from '../shared/sleep.js';

const COMMENT = "This filename was added by a 'Wait for a file' job entry";

export default defineEntry({
  type: 'WAIT_FOR_FILE',
  name: 'Wait for file',
  role: 'support',
  summary: 'Waits until a file or folder exists.',
  settings: {
    file: required(path('filename', { label: 'File name' })),
    timeout: integer('maximum_timeout', {
      label: 'Maximum timeout',
      default: 0,
      about: 'It is in seconds. With 0, there is no limit.',
    }),
    interval: integer('check_cycle_time', {
      label: 'Check cycle time',
      default: 60,
      about: 'The entry looks for the file again after this many seconds.',
    }),
    succeedsOnTimeout: flag('success_on_timeout', { label: 'Success on timeout' }),
    waitsForSize: flag('file_size_check', {
      label: 'File size check',
      about: 'Once the file exists, the entry also waits until its size stops changing.',
    }),
    addsToResult: flag('add_filename_result', { label: 'Add filename to result' }),
  },
  effects: ({ file }) => [readsFile(file)],
  async run({ settings, files, log, signal, addResultFile }) {
    const interval = (settings.interval < 1 ? 60 : settings.interval) * SECOND;
    const deadline = settings.timeout > 0 ? performance.now() + settings.timeout * SECOND : Infinity;
    let file = await files.find(settings.file);
    log.basic(`Waiting for ${file.path}.`);
    while (file.kind === 'missing') {
      const left = deadline - performance.now();
      if (left <= 0) {
        log.basic(`${file.path} did not appear within ${settings.timeout} seconds.`);
        return settings.succeedsOnTimeout;
      }
      await sleep(Math.min(interval, left), signal);
      file = await files.find(settings.file);
    }

    let previousSize = -1;
    while (settings.waitsForSize && previousSize !== file.size) {
      previousSize = file.size;
      await sleep(interval, signal);
      file = await files.find(settings.file);
    }
    if (settings.addsToResult && file.kind === 'file') addResultFile(file.path, 'GENERAL', COMMENT);
    return true;
  },
});
