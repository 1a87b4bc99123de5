import { defineEntry } from '../../engine/define-entry.js';
import { expanded, flag, path } from '../../engine/settings.js';
import { OutputFile } from '../../files/output-file.js';
import { resolvePath } from '../../files/paths.js';
import { charsetNamed } from '../../values/charset.js';

export default defineEntry({
  type: 'WRITE_TO_FILE',
  summary: 'Writes a text to a file.',
  differences: ['An empty text gives an empty file, where Kettle fails.'],
  settings: {
    file: path('filename'),
    createFolder: flag('createParentFolder'),
    append: flag('appendFile'),
    content: expanded('content'),
    encoding: expanded('encoding'),
  },
  run({ settings }) {
    const bytes = charsetNamed(settings.encoding).encode(settings.content);
    const file = new OutputFile(resolvePath(settings.file), settings);
    try {
      file.write(bytes);
      file.commit();
    } finally {
      file.discard();
    }
    return true;
  },
});
