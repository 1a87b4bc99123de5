import { defineEntry, path, required } from '../../sdk/index.js';
import { inputFile, isAccessible } from '../../io/input-file.js';

export default defineEntry({
  type: 'FILE_EXISTS',
  role: 'condition',
  summary: 'Tests whether a file or folder is there and can be read.',
  settings: { file: required(path('filename')) },
  async run({ settings }) {
    const file = await inputFile(settings.file);
    return file.kind !== 'missing' && isAccessible(file);
  },
});
