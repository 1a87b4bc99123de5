import { defineEntry, flag, path, required, writesFile } from '../../sdk/index.js';
import { deleteDifference, removablePath } from '../shared/files/operations.js';

export default defineEntry({
  type: 'DELETE_FILE',
  name: 'Delete file',
  summary: 'Deletes a file or an empty folder.',
  differences: [deleteDifference],
  settings: {
    file: required(path('filename', { label: 'File name' })),
    failsIfMissing: flag('fail_if_file_not_exists', { label: "Fail if file doesn't exist" }),
  },
  effects: ({ file }) => [writesFile(file)],
  async run({ name, settings, files, result, log }) {
    const file = removablePath(files, settings.file);
    // A link is deleted like a file, whatever it leads to.
    const kind = (await files.isLink(file)) ? 'file' : (await files.stat(file)).kind;
    if (kind === 'missing') {
      log.write(settings.failsIfMissing ? 'Error' : 'Basic', `The file ${file} does not exist.`);
      return !settings.failsIfMissing;
    }
    if (kind === 'folder' && !(await files.isEmptyFolder(file))) {
      // As in Kettle, this counts as an error, yet the success hop is taken.
      result.failure = { step: name, message: `The folder ${file} is not deleted, since it is not empty.` };
      log.error(result.failure.message);
      result.counters.errors++;
      return true;
    }

    if (kind === 'folder') await files.removeFolder(file);
    else await files.remove(file);
    log.basic(`Deleted ${file}.`);
    return true;
  },
});
