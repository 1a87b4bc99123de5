import { asOutput, defineEntry, flag, path, required, writesFile } from '../../sdk/index.js';

export default defineEntry({
  type: 'CREATE_FOLDER',
  name: 'Create a folder',
  summary: 'Creates a folder, and any missing folders above it.',
  settings: {
    folder: required(asOutput(path('foldername', { label: 'Folder name' }))),
    failsIfExists: flag('fail_of_folder_exists', { label: 'Fail if folder exists' }),
  },
  effects: ({ folder }) => [writesFile(folder)],
  async run({ settings, files, log }) {
    const folder = files.resolve(settings.folder);
    if (!(await files.exists(folder))) {
      await files.makeFolder(folder);
    } else if (settings.failsIfExists) {
      log.error(`${folder} exists already.`);
      return false;
    }
    return true;
  },
});
