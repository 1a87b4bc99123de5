import { choice, defineStep, expanded, flag, integer, list, path, readsFile, required } from '../../sdk/index.js';
import { fixedRecords, withoutLineEnd } from '../../formats/fixed/records.js';
import { fixedRowReader } from '../../formats/fixed/row-reader.js';
import { charsetNamed } from '../../values/charset.js';
import { FileError, messageOf } from '../../values/errors.js';
import { Layout } from '../../values/layout.js';
import { declaredField, injectable, newFieldSettings, trimSetting } from '../shared/field-settings.js';
import { existingFile } from '../shared/file-names.js';
import { formatTags } from '../shared/get-fields.js';
import { addReadFile } from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE, validText } from '../shared/invalid-bytes.js';
import { END_MARK_DIFFERENCE, lazyField } from '../shared/text/delimited-input.js';

const LINE_END_BYTES = { NONE: 0, UNIX: 1, DOS: 2 };

export default defineStep({
  type: 'FixedInput',
  name: 'Fixed file input',
  kind: 'source',
  traits: ['has lists replaced by injection'],
  summary: 'Reads a file whose fields have fixed widths in bytes.',
  differences: [
    INVALID_BYTES_DIFFERENCE,
    'A line that is too short fails the step, where Kettle shifts every later field.',
    "A byte order mark is dropped and EBCDIC's line ends are recognized, so neither shifts the fields.",
    END_MARK_DIFFERENCE,
    'When copies run in parallel, only the first one skips a header.',
  ],
  settings: {
    file: required(path('filename', { label: 'Filename', inject: 'FILENAME' })),
    hasHeader: flag('header', { label: 'Header row present', inject: 'HEADER_PRESENT' }),
    hasLineEnds: flag('line_feed', { label: 'Line feeds present', inject: 'LINE_FEED_PRESENT' }),
    isLazy: flag('lazy_conversion', {
      label: 'Lazy conversion',
      inject: 'LAZY_CONVERSION_ACTIVE',
      about: 'Keeps each value as text until a step needs its type.',
    }),
    isParallel: flag('parallel', {
      label: 'Running in parallel',
      inject: 'RUNNING_IN_PARALLEL',
      about: 'The copies of the step share the lines, so that each is read once.',
    }),
    lineEnd: choice('file_type', ['NONE', 'UNIX', 'DOS'], {
      label: 'Line separator type',
      otherwise: 'NONE',
      inject: 'FILE_TYPE_CODE',
      about: 'It is used only to divide the lines among parallel copies.',
    }),
    encoding: expanded('encoding', { label: 'File encoding', holds: 'encoding' }),
    addsToResult: flag('add_to_result_filenames', { label: 'Add filename to result', inject: 'ADD_TO_RESULT' }),
    fields: list(
      'fields/field',
      injectable(
        {
          ...newFieldSettings,
          width: integer('width', { label: 'Width', about: 'The width of the field in the file, in bytes.' }),
          trim: trimSetting,
        },
        {
          name: 'NAME',
          type: 'TYPE',
          width: 'WIDTH',
          length: 'LENGTH',
          precision: 'PRECISION',
          mask: 'FORMAT',
          trim: 'TRIM_TYPE',
          currency: 'CURRENCY',
          decimal: 'DECIMAL',
          grouping: 'GROUP',
        },
      ),
      { label: 'Fields', getFields: { from: 'fixed file', ...formatTags, trim: 'trim_type', width: 'width' } },
    ),
  },
  flow: () => ({ keeps: [] }),
  effects: ({ file }) => [readsFile(file)],
  verify({ fields }) {
    if (fields.some(({ width }) => width < 0) || !fields.some(({ width }) => width))
      throw new Error('Each field needs a width.');
  },
  async start({ settings, step }) {
    const file = await existingFile(step.files, settings.file);
    if (settings.addsToResult) addReadFile(step, file);
    return file;
  },
  layout({ settings: { fields, encoding, isLazy } }) {
    const declared = fields.map((each) => declaredField(each, { trim: each.trim, encoding, sourceMask: each.mask }));
    return Layout.empty.add(...(isLazy ? declared.map(lazyField) : declared));
  },
  create({ settings, output, started: file, step }) {
    const { hasHeader, hasLineEnds, isParallel } = settings;
    const charset = charsetNamed(settings.encoding);
    const fields = settings.fields.map(({ width }, i) => ({ field: output.fields[i], width }));
    const readRow = fixedRowReader(fields, charset, (marked, index) => validText(marked, step, index, charset.name));
    const width = fields.reduce((sum, each) => sum + each.width, 0);

    // Each parallel copy reads an equal share of the lines.
    const lineCount = Math.floor(file.size / (width + (hasLineEnds ? LINE_END_BYTES[settings.lineEnd] : 0)));
    const linesBefore = (copy: number): number =>
      copy < step.copies ? Math.round((copy * lineCount) / step.copies) : Infinity;
    const skipped = isParallel ? linesBefore(step.copy) : 0;
    const last = isParallel ? linesBefore(step.copy + 1) : Infinity;

    let line = 0;
    function put(record: Buffer): void {
      step.counters.input++;
      try {
        const bytes = hasLineEnds ? withoutLineEnd(record, width) : record;
        if (line > 1 || !hasHeader) step.put(readRow(bytes));
      } catch (error) {
        throw new FileError({ file: file.path, line }, messageOf(error));
      }
    }

    return {
      async run() {
        for await (const batch of fixedRecords(file, { width, hasLineEnds, encoding: settings.encoding })) {
          for (const record of batch) if (++line > skipped && line <= last) put(record);
          if (line >= last) return;
          await step.flush();
        }
      },
    };
  },
});
