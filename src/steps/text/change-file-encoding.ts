import { defineStep } from '../../engine/define-step.js';
import type { Log } from '../../engine/log.js';
import { expanded, fieldName, flag } from '../../engine/settings.js';
import { readChunks, type InputFile } from '../../files/input-file.js';
import { resolvePath } from '../../files/paths.js';
import { fromUtf8, utf8Chunks } from '../../files/transcode.js';
import { writeWhole } from '../../files/transfer.js';
import { messageOf } from '../../model/errors.js';
import { charsetNamed } from '../../values/charset.js';
import { ValueError } from '../../values/value.js';
import { existingFile, nameReader } from './shared/file-source.js';

async function* transcoded(file: InputFile, from: string, to: string, log: Log): AsyncGenerator<Uint8Array> {
  const encode = fromUtf8(to, true);
  for await (const chunk of utf8Chunks(readChunks(file), from, log.misreadOf(file.path))) yield encode(chunk);
}

export default defineStep({
  type: 'ChangeFileEncoding',
  writes: () => true,
  summary: 'Writes the file that a field names again, in another encoding.',
  differences: [
    'A byte order mark is dropped, and decides the source encoding.',
    "The target may be the source itself, and it is the target's folder that is created.",
  ],
  settings: {
    sourceField: fieldName('filenamefield'),
    targetField: fieldName('targetfilenamefield'),
    sourceEncoding: expanded('sourceencoding'),
    targetEncoding: expanded('targetencoding'),
    createsFolder: flag('createparentfolder'),
    addsSourceToResult: flag('addsourceresultfilenames'),
    addsTargetToResult: flag('addtargetresultfilenames'),
  },
  errorCode: 'ChangeFileEncoding001',
  keepsLazy: true,
  verify({ sourceEncoding, targetEncoding }) {
    if (!targetEncoding) throw new Error('The target encoding is empty.');
    [sourceEncoding, targetEncoding].forEach(charsetNamed);
  },
  create({ settings, input, step }) {
    const [sourceOf, targetOf] = [settings.sourceField, settings.targetField].map((name) => nameReader(input, name));
    return {
      async slowRow(row) {
        try {
          const [source, target] = [await existingFile(sourceOf(row)), resolvePath(targetOf(row))];
          await writeWhole(
            target,
            transcoded(source, settings.sourceEncoding, settings.targetEncoding, step.log),
            settings.createsFolder,
          );
          if (settings.addsSourceToResult) step.addResultFile(source.path);
          if (settings.addsTargetToResult) step.addResultFile(target);
        } catch (error) {
          // As in Kettle, the error hop names the source field for any fault.
          throw new ValueError(messageOf(error), settings.sourceField);
        }
        return row;
      },
    };
  },
});
