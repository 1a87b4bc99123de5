import {
  choice,
  defineStep,
  fieldName,
  flag,
  group,
  list,
  newField,
  onlyIf,
  required,
  text,
  valueType,
} from '../../sdk/index.js';
import { fileNameOf, readWhole } from '../../io/file-system/input-file.js';
import { requireListed } from '../../io/file-system/listing.js';
import { decodeMarked, encodingOf } from '../../io/text/text-file.js';
import { charsetNamed } from '../../values/charset.js';
import { FileError, messageOf } from '../../values/errors.js';
import type { Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { parser } from '../../values/parse.js';
import { trim } from '../../values/text.js';
import type { Value } from '../../values/value.js';
import { fieldSettings, trimmedField, trimSetting } from '../shared/field-settings.js';
import {
  countField,
  fileFields,
  fileFieldSettings,
  fileNameFieldSetting,
  fileValues,
  rowNumberFieldSetting,
  textField,
} from '../shared/file-fields.js';
import { addReadFile, fileList, filesToRead, readsListOrField, rowLimitSetting } from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE, InvalidBytesError, invalidLineOf, validText } from '../shared/invalid-bytes.js';

/** This step has no additional field for the size, because that is one of its ordinary fields. */
const { shortName, extension, folder, isHidden, modified, url, rootUrl } = fileFieldSettings;

function valueReader(
  field: Field,
  part: 'content' | 'size',
  textOf: (bytes: Buffer) => string,
): (bytes: Buffer) => Value {
  const parse = parser(field);
  if (part === 'size') return (bytes) => parse(String(bytes.length));
  if (field.type !== 'Binary') return (bytes) => parse(textOf(bytes));
  return (bytes) => (field.trim === 'none' ? bytes : Buffer.from(trim(textOf(bytes), field.trim)));
}

export default defineStep({
  type: 'LoadFileInput',
  name: 'Load file content in memory',
  kind: 'source',
  summary: 'Gives a row for each file, with its whole content or its size.',
  differences: [
    INVALID_BYTES_DIFFERENCE,
    'A byte order mark decides the encoding, and does not become part of the text.',
    'Trimming one field does not trim the others, and does not garble text that is not in the default encoding.',
  ],
  settings: {
    files: fileList(),
    nameField: onlyIf(
      flag('IsInFields', { label: 'Filename is defined in a field' }),
      required(fieldName('DynamicFilenameField', { label: 'get filename from a field' })),
    ),
    encoding: text('encoding', { label: 'Encoding', holds: 'encoding' }),
    skipsEmpty: flag('IsIgnoreEmptyFile', { label: 'Ignore empty file' }),
    skipsMissing: flag('IsIgnoreMissingPath', {
      label: 'Ignore missing path',
      about: 'Skips a file that does not exist.',
    }),
    addsToResult: flag('addresultfile', { label: 'Add files to result filesname' }),
    limit: rowLimitSetting,
    fields: list(
      'fields/field',
      {
        ...fieldSettings,
        name: newField('name', { label: 'Name', expands: true }),
        type: valueType('type', { label: 'Type' }),
        part: choice('element_type', ['content', 'size'], {
          label: 'Element',
          otherwise: 'content',
          about: "Whether the field gets the file's content or its size in bytes.",
        }),
        trim: trimSetting,
      },
      { label: 'Fields', getFields: { from: 'choices', name: 'name', path: 'element_type' } },
    ),
    fileNameField: fileNameFieldSetting,
    rowNumberField: rowNumberFieldSetting,
    additional: group(
      '',
      { shortName, extension, folder, isHidden, modified, url, rootUrl },
      { label: 'Additional output fields' },
    ),
  },
  ...readsListOrField,
  verify({ encoding }) {
    charsetNamed(encoding);
  },
  start: async ({ settings, step }) =>
    requireListed(await step.files.listFiles(settings.nameField === undefined ? settings.files : [])),
  layout: ({ settings, input }) =>
    (settings.nameField === undefined ? Layout.empty : input).add(
      ...settings.fields.map((each) => {
        const defaultType = each.part === 'size' ? 'Integer' : 'String';
        const type = each.type === 'None' ? defaultType : each.type;
        return trimmedField({ ...each, type });
      }),
      ...textField(settings.fileNameField, 250),
      ...countField(settings.rowNumberField),
      ...fileFields(settings.additional),
    ),
  create({ settings, input, output, started, step }) {
    const { nameField, fileNameField, rowNumberField, skipsMissing, skipsEmpty } = settings;
    const first = nameField === undefined ? 0 : input.size;
    function textOf(bytes: Buffer, index: number): string {
      const { text, encoding } = decodeMarked(bytes, charsetNamed(encodingOf(bytes, settings.encoding)[0]));
      return validText(text, step, index, encoding);
    }
    const readers = settings.fields.map(({ part }, i) =>
      valueReader(output.fields[first + i], part, (bytes) => textOf(bytes, first + i)),
    );
    return {
      async run() {
        for await (const { file, row } of filesToRead(step, nameField, started)) {
          if (skipsMissing && file.kind === 'missing') continue;
          if (skipsEmpty && file.kind === 'file' && !file.size) continue;

          const bytes = await readWhole(file);
          if (settings.addsToResult) addReadFile(step, file);
          try {
            row.push(...readers.map((read) => read(bytes)));
          } catch (error) {
            const fileError = new FileError({ file: file.path, line: invalidLineOf(error) }, messageOf(error));
            // Kettle allows an error hop but never uses it, so only invalid bytes go there.
            if (!step.hasErrorHop || !(error instanceof InvalidBytesError)) throw fileError;
            step.reject(row, { description: fileError.message, fields: error.fieldName, code: 'LoadFileInput001' });
            continue;
          }

          const number = ++step.counters.input;
          if (fileNameField) row.push(fileNameOf(file));
          if (rowNumberField) row.push(number);
          await step.send([[...row, ...fileValues(settings.additional, file)]]);
          if (number === settings.limit) return;
        }
      },
    };
  },
});
