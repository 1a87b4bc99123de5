import { isUtf8 } from 'node:buffer';
import { defineStep, expanded, fieldName, flag, readsFile, rowForRow, writesFile } from '../../sdk/index.js';
import { fromUtf8 } from '../../io/text/transcode.js';
import { charsetNamed } from '../../values/charset.js';
import { lastCharacterAt } from '../../values/charsets/unicode.js';
import { messageOf } from '../../values/errors.js';
import { requireValid } from '../../values/invalid-bytes.js';
import { ValueError } from '../../values/value.js';
import { existingFile, nameReader, outputNameReader } from '../shared/file-names.js';
import { fileText, type FileText } from '../shared/file-text.js';

/** A stateful encoding resets its state at the end of each chunk. That changes nothing if the chunk ends with ASCII. */
const upToLastAscii = (bytes: Buffer): number =>
  bytes.findLastIndex((byte) => byte < 0x80) + 1 || (bytes.length > 1 << 20 ? lastCharacterAt(bytes) : 0);

const MARK = '\uFEFF';

/**
 * Java treats a byte order mark as an ordinary character, except in UTF-32 and in UTF-16 without a named byte order.
 */
const passesMark = (from: string, to: string): boolean =>
  !/UTF-(16$|32|.*BOM)/i.test(charsetNamed(from).name) &&
  /^(UTF-(8|16[BL]E|32([BL]E)?)|GB18030)$/.test(charsetNamed(to).name);

async function* transcoded(
  source: FileText,
  encode: (utf8: Uint8Array) => Uint8Array,
  keepsMark: boolean,
): AsyncGenerator<Uint8Array> {
  try {
    await source.open();
    if (keepsMark && source.hasMark) yield encode(Buffer.from(MARK));
    for await (const chunk of source.chunks(upToLastAscii)) {
      if (source.hasInvalid) requireValid(source.lineMarkedTextOf(chunk) ?? '', source.name, source.encoding);
      yield encode(isUtf8(chunk) ? chunk : Buffer.from(chunk.toString()));
    }
  } finally {
    await source.close();
  }
}

export default defineStep({
  type: 'ChangeFileEncoding',
  name: 'Change file encoding',
  kind: 'transform',
  summary: 'Copies the text file that a field names, and changes its encoding.',
  differences: [
    'Bytes that are invalid in the source encoding fail the row, where Kettle writes U+FFFD or a question mark.',
    'A byte order mark decides the source encoding, and is dropped if the target encoding cannot hold it or writes its own.',
    'The target may be the source file itself, which Kettle would empty. Creating the folder of the target works, where Kettle fails.',
  ],
  settings: {
    sourceField: fieldName('filenamefield', { label: 'Filename field' }),
    targetField: fieldName('targetfilenamefield', { label: 'Target filename field' }),
    sourceEncoding: expanded('sourceencoding', { label: 'Source encoding', holds: 'encoding' }),
    targetEncoding: expanded('targetencoding', { label: 'Target encoding', holds: 'encoding' }),
    createsFolder: flag('createparentfolder', { label: 'Create parent folder' }),
    addsSourceToResult: flag('addsourceresultfilenames', {
      label: 'Add source filename to result filenames',
      about: "Spoon shows this in the Source file group, with the same caption as the target's option.",
    }),
    addsTargetToResult: flag('addtargetresultfilenames', { label: 'Add target filename to result filenames' }),
  },
  flow: rowForRow,
  effects: () => [readsFile(), writesFile()],
  errorCode: 'ChangeFileEncoding001',
  errorField: ({ sourceField }) => sourceField,
  keepsLazy: true,
  verify({ sourceEncoding, targetEncoding }) {
    if (!targetEncoding) throw new Error('The target encoding is empty.');
    charsetNamed(sourceEncoding);
    charsetNamed(targetEncoding);
  },
  create({ settings, input, step }) {
    const sourceOf = nameReader(input, settings.sourceField);
    const targetOf = outputNameReader(step, settings.targetField);
    return {
      async slowRow(row) {
        try {
          const source = await existingFile(step.files, sourceOf(row));
          const target = step.files.resolve(targetOf(row));
          const text = fileText(step, source, settings.sourceEncoding);
          const encode = fromUtf8(settings.targetEncoding, true, step.log.lackingIn(target));
          await step.files.write(
            target,
            transcoded(text, encode, passesMark(settings.sourceEncoding, settings.targetEncoding)),
            { createFolder: settings.createsFolder },
          );
          if (settings.addsSourceToResult) step.addResultFile(source.path);
          if (settings.addsTargetToResult) step.addResultFile(target);
        } catch (error) {
          // As in Kettle, the error hop names the source field for any error.
          throw new ValueError(messageOf(error), settings.sourceField);
        }
        return row;
      },
    };
  },
});
