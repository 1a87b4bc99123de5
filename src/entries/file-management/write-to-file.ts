import { asOutput, defineEntry, expanded, flag, path, required } from '../../sdk/index.js';
import { writeWhole } from '../../io/output-file.js';
import { resolvePath } from '../../io/paths.js';
import { charsetNamed } from '../../values/charset.js';

export default defineEntry({
  type: 'WRITE_TO_FILE',
  role: 'support',
  summary: 'Writes a text to a file.',
  differences: ['An empty text gives an empty file, where Kettle fails.'],
  settings: {
    file: required(asOutput(path('filename'))),
    createFolder: flag('createParentFolder'),
    append: flag('appendFile'),
    content: expanded('content'),
    encoding: expanded('encoding'),
  },
  run({ settings, log }) {
    const file = resolvePath(settings.file);
    writeWhole(file, charsetNamed(settings.encoding).encode(settings.content, log.lackingIn(file)), settings);
    return true;
  },
});
