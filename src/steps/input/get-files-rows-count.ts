import { choice, defineStep, expanded, fieldName, flag, newField, onlyIf, required, usedIf } from '../../sdk/index.js';
import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { withoutEndMark } from '../../io/text/transcode.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { countField } from '../shared/file-fields.js';
import {
  addReadFile,
  fileList,
  filesToRead,
  readerFlow,
  readsFiles,
  requireAny,
  requireNamedFile,
} from '../shared/input-files.js';
import { END_MARK_DIFFERENCE } from '../shared/text/delimited-input.js';

/** `CR` and `LF` are the names in old files, in which Kettle swapped the two. */
const SEPARATORS = { LINEFEED: '\n', CARRIAGERETURN: '\r', CRLF: '\r\n', TAB: '\t', CR: '\n', LF: '\r', CUSTOM: '' };

/** Counts the separators in a file. With `countsRest`, text after the last separator counts as one more row. */
async function countRows(file: InputFile, separator: Buffer, countsRest: boolean): Promise<number> {
  if (file.kind !== 'file') return 0;
  let count = 0;
  let hasRest = false;
  let carried: Buffer = Buffer.alloc(0);
  for await (const chunk of withoutEndMark(readChunks(file))) {
    const bytes = carried.length ? Buffer.concat([carried, chunk]) : chunk;
    const sought = separator.length === 1 ? separator[0] : separator;
    let from = 0;
    for (let at = bytes.indexOf(sought); at >= 0; at = bytes.indexOf(sought, from)) {
      count++;
      from = at + separator.length;
    }
    hasRest = from < bytes.length;
    carried = bytes.subarray(Math.max(from, bytes.length - separator.length + 1));
  }
  return countsRest && hasRest ? count + 1 : count;
}

export default defineStep({
  type: 'GetFilesRowsCount',
  name: 'Get files rows count',
  kind: 'source',
  summary:
    'Counts the lines in files. It gives one total for the listed files, or a count for each file that a field names.',
  differences: [END_MARK_DIFFERENCE, 'An empty file never counts as a row, whatever the file before it ends with.'],
  settings: {
    files: fileList(),
    nameField: onlyIf(
      flag('filefield', { label: 'Get filename from field' }),
      required(fieldName('filename_Field', { label: 'Filename from field' })),
    ),
    separator: choice('rowseparator_format', Object.keys(SEPARATORS) as (keyof typeof SEPARATORS)[], {
      label: 'Rows Separator type',
      otherwise: 'CUSTOM',
      suggestions: ['LINEFEED', 'CARRIAGERETURN', 'CRLF', 'TAB', 'CUSTOM'],
    }),
    customSeparator: usedIf(
      ({ separator }: { separator: string }) => separator === 'CUSTOM',
      expanded('row_separator', {
        label: 'Row separator',
        about: 'The separator for the type `CUSTOM`. Only its first character is used.',
      }),
    ),
    countsLastLine: flag('smartCount', {
      label: 'Perform smart count',
      about: 'Also counts a last line that does not end with a separator.',
    }),
    rowsField: newField('rows_count_fieldname', { label: 'Rows Count fieldname', expands: true, default: 'rowscount' }),
    filesField: onlyIf(
      flag('files_count', { label: 'Include files count in output' }),
      newField('files_count_fieldname', { label: 'Files Count fieldname', expands: true }),
    ),
    addsToResult: flag('isaddresult', { label: 'Add filename to result', default: true }),
  },
  flow: ({ nameField }) => readerFlow([], nameField),
  effects: ({ files, nameField }) => readsFiles(files, nameField !== undefined),
  verify({ separator, customSeparator }) {
    if (separator === 'CUSTOM' && !customSeparator) throw new Error('The row separator is empty.');
  },
  check({ settings }) {
    if (settings.nameField === undefined) requireNamedFile(settings.files);
  },
  async start({ settings, step }) {
    if (settings.nameField !== undefined) return [];
    const { files } = await step.files.listFiles(settings.files);
    requireAny(files);
    return files;
  },
  layout: ({ settings, input }) =>
    (settings.nameField === undefined ? Layout.empty : input).add(
      ...countField(settings.rowsField),
      ...countField(settings.filesField),
    ),
  create: ({ settings, started, step }) => ({
    async run() {
      const { nameField, filesField, countsLastLine } = settings;
      const separator = Buffer.from(SEPARATORS[settings.separator] || settings.customSeparator[0]);
      const counts = (rows: number): Row => (filesField ? [rows, step.counters.input] : [rows]);
      let total = 0;
      for await (const { file, row } of filesToRead(step, nameField, started)) {
        if (settings.addsToResult) addReadFile(step, file);
        const rows = await countRows(file, separator, countsLastLine);
        total += rows;
        step.counters.input++;
        await step.send(nameField === undefined ? [] : [[...row, ...counts(rows)]]);
      }
      if (nameField === undefined) step.put(counts(total));
    },
  }),
});
