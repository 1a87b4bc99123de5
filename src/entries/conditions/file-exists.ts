import { defineEntry, path, readsFile, required } from '../../sdk/index.js';
import { isReadable } from '../shared/files/selection.js';

export default defineEntry({
  type: 'FILE_EXISTS',
  name: 'File exists',
  role: 'condition',
  summary: 'Tests whether a file or folder exists and can be read.',
  settings: { file: required(path('filename', { label: 'File name' })) },
  effects: ({ file }) => [readsFile(file)],
  run: ({ settings, files }) => isReadable(files, settings.file),
});
