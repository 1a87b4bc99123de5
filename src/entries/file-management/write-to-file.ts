import { asOutput, defineEntry, expanded, flag, path, required, writesFile } from '../../sdk/index.js';
import { charsetNamed } from '../../values/charset.js';

export default defineEntry({
  type: 'WRITE_TO_FILE',
  name: 'Write to file',
  role: 'support',
  summary: 'Writes a text to a file.',
  differences: ['An empty text gives an empty file, where Kettle fails.'],
  settings: {
    file: required(asOutput(path('filename', { label: 'File name' }))),
    createsFolder: flag('createParentFolder', { label: 'Create parent folder' }),
    appends: flag('appendFile', { label: 'Append file' }),
    content: expanded('content', { label: 'Text', language: 'text' }),
    encoding: expanded('encoding', { label: 'Encoding', holds: 'encoding' }),
  },
  effects: ({ file }) => [writesFile(file)],
  async run({ settings, files, log, signal }) {
    const file = files.resolve(settings.file);
    const bytes = charsetNamed(settings.encoding).encode(settings.content, log.lackingIn(file));
    await files.write(file, bytes, { append: settings.appends, createFolder: settings.createsFolder, signal });
    return true;
  },
});
