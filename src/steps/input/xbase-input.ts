import {
  defineStep,
  flag,
  labelled,
  newField,
  onlyIf,
  path,
  readsFile,
  required,
  text,
  usedIf,
} from '../../sdk/index.js';
import { openDbase } from '../../formats/dbase.js';
import type { InputFile } from '../../io/file-system/input-file.js';
import { charsetNamed } from '../../values/charset.js';
import { messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { namesFromStep, readingFile } from '../shared/documents/documents.js';
import { fileNameFieldSetting, textField } from '../shared/file-fields.js';
import { filesNamedBy, rowLimitSetting } from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE, validText } from '../shared/invalid-bytes.js';

export default defineStep({
  type: 'XBaseInput',
  name: 'XBase input',
  kind: 'source',
  summary: 'Reads dBase files. The first file decides the fields. Memo fields are always null.',
  differences: [
    INVALID_BYTES_DIFFERENCE,
    'A file that is cut short, or whose columns differ from those of the first, is an error.',
    'If both the row number and the file name are added, each is in its own field. Kettle swaps the two values.',
  ],
  settings: {
    file: usedIf(
      ({ namesFrom }: { namesFrom?: object }) => !namesFrom,
      required(path('file_dbf', { label: 'File name', decidesSupport: true })),
    ),
    namesFrom: namesFromStep,
    encoding: text('charset_name', {
      label: 'The character-set name to use',
      holds: 'encoding',
      default: 'ISO-8859-1',
    }),
    limit: labelled('Limit size', rowLimitSetting),
    fileNameField: fileNameFieldSetting,
    rowNumberField: onlyIf(
      flag('add_rownr', { label: 'Add rownr? (1...)' }),
      newField('field_rownr', { label: 'Fieldname of rownr', expands: true }),
    ),
  },
  flow: () => ({ keeps: [] }),
  effects: ({ file, namesFrom }) => [readsFile(namesFrom ? undefined : file)],
  async check({ settings: { file, namesFrom, encoding }, cannotVerify, fileAt, files }) {
    if (namesFrom) cannotVerify('The column types of the files that a field names');
    else if (fileAt(file, 'dBase file')) await openDbase(await files.find(file), charsetNamed(encoding));
  },
  layout: () => undefined,
  create({ settings, step }) {
    const { namesFrom, fileNameField, rowNumberField, limit } = settings;
    const added = [...(rowNumberField ? [field(rowNumberField, 'Integer')] : []), ...textField(fileNameField, 100)];
    let first: Layout | undefined;

    function checkBytes(row: Row, number: number, encoding: string): void {
      try {
        for (const [i, value] of row.entries())
          if (typeof value === 'string') row[i] = validText(value, step, i, encoding);
      } catch (error) {
        throw new Error(`Record ${number}: ${messageOf(error)}`, { cause: error });
      }
    }

    /** Returns false once the limit is reached. */
    async function read(file: InputFile): Promise<boolean> {
      const charset = charsetNamed(settings.encoding);
      const { fields, rows } = await openDbase(file, charset);
      const layout = Layout.empty.add(...fields, ...added);
      step.announce((first ??= layout));
      if (!layout.matches(first)) throw new Error('Its columns differ from those of the first file.');
      step.addResultFile(file.path);

      let number = 0;
      for await (const found of rows)
        for (const row of found) {
          step.counters.input++;
          checkBytes(row, ++number, charset.name);
          if (rowNumberField) row.push(step.counters.input);
          if (fileNameField) row.push(file.url);
          step.put(row);
          if (step.counters.input === limit) return false;
          if (step.isFull) await step.flush();
        }
      return true;
    }

    return {
      async run() {
        const sources = namesFrom
          ? filesNamedBy(step, namesFrom.field, step.stream(namesFrom.step))
          : [{ file: await step.files.find(settings.file) }];
        for await (const { file } of sources) if (!(await readingFile(file, read(file)))) return;
      },
    };
  },
});
