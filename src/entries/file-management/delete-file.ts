import { lstatSync, readdirSync, rmdirSync, unlinkSync } from 'node:fs';
import { defineEntry, flag, path, required } from '../../sdk/index.js';
import { deleteDifference, removablePath } from '../shared/files/disk.js';

export default defineEntry({
  type: 'DELETE_FILE',
  summary: 'Deletes a file or an empty folder.',
  differences: [deleteDifference],
  settings: { file: required(path('filename')), failsIfMissing: flag('fail_if_file_not_exists') },
  run({ name, settings, result, log }) {
    const file = removablePath(settings.file);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats) {
      log.write(settings.failsIfMissing ? 'Error' : 'Basic', `The file ${file} does not exist.`);
      return !settings.failsIfMissing;
    }
    if (stats.isDirectory() && readdirSync(file).length) {
      // As in Kettle, this counts as an error, yet the success hop is taken.
      result.failure = { step: name, message: `The folder ${file} is not deleted, since it is not empty.` };
      log.error(result.failure.message);
      result.counters.errors++;
      return true;
    }
    (stats.isDirectory() ? rmdirSync : unlinkSync)(file);
    log.basic(`Deleted ${file}.`);
    return true;
  },
});
