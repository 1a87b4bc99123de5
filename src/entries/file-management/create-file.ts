import { asOutput, defineEntry, flag, path, required, writesFile } from '../../sdk/index.js';

export default defineEntry({
  type: 'CREATE_FILE',
  name: 'Create file',
  summary: 'Creates an empty file, and its folder if that is missing. An existing file is left as it is.',
  settings: {
    file: required(asOutput(path('filename', { label: 'File name' }))),
    failsIfExists: flag('fail_if_file_exists', { label: 'Fail if file exists' }),
    addsToResult: flag('add_filename_result', { label: 'Add filename to result' }),
  },
  effects: ({ file }) => [writesFile(file)],
  async run({ settings, files, log, addResultFile }) {
    const file = files.resolve(settings.file);
    const existed = await files.exists(file);
    // Appending nothing keeps a file that another process has made in the meantime.
    if (!existed) await files.write(file, '', { createFolder: true, append: true });
    if (settings.addsToResult) addResultFile(file);
    if (!existed || !settings.failsIfExists) return true;
    log.error(`The file ${file} exists already.`);
    return false;
  },
});
