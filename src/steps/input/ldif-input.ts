import {
  defineStep,
  expanded,
  fieldName,
  flag,
  group,
  list,
  newField,
  onlyIf,
  required,
  type SettingsOf,
} from '../../sdk/index.js';
import { ldifRecords, type LdifRecord } from '../../formats/ldif.js';
import { markedTextsOf } from '../../formats/texts.js';
import { fileNameOf, readChunks } from '../../io/file-system/input-file.js';
import { FileError, messageOf } from '../../values/errors.js';
import { field, type Field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { parser } from '../../values/parse.js';
import { trim } from '../../values/text.js';
import { ValueError, type Row } from '../../values/value.js';
import { readFieldSettings } from '../shared/documents/read-fields.js';
import {
  countField,
  fileFields,
  fileFieldSettings,
  fileNameFieldSetting,
  fileValues,
  rowNumberFieldSetting,
  textField,
} from '../shared/file-fields.js';
import { FileText } from '../shared/file-text.js';
import { addReadFile, fileList, readsListOrField, requireFilesToRead, rowLimitSetting } from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE } from '../shared/invalid-bytes.js';

const contentTypes: Record<string, string | undefined> = {
  add: 'ADD_CONTENT',
  delete: 'DELETE_CONTENT',
  modify: 'MODIFICATION_CONTENT',
  moddn: 'MODDN_CONTENT',
  modrdn: 'MODDN_CONTENT',
};

const attributeSettings = { ...readFieldSettings, attribute: expanded('attribut', { label: 'Attribute' }) };
type Attribute = SettingsOf<typeof attributeSettings>;

/** Kettle gives the field none of its format's settings. */
const fieldOf = ({ name, type, length, precision }: Attribute): Field => field(name, type, { length, precision });

export default defineStep({
  type: 'LDIFInput',
  name: 'LDIF input',
  kind: 'source',
  summary: "Gives a row for each record of an LDIF file. As in Kettle, the fields' formats are not used.",
  differences: [
    INVALID_BYTES_DIFFERENCE,
    'A line that is not LDIF fails the step, where Kettle stops reading and reports success.',
    'A record with a `changetype` gives a row, where Kettle crashes.',
    'A value in base64 that is not text needs a Binary field, which gets its bytes. Kettle corrupts them.',
    'A value that is given by a URL fails the step.',
  ],
  settings: {
    files: fileList(),
    nameField: onlyIf(
      flag('filefield', { label: 'Get filename from field' }),
      required(fieldName('dynamicFilenameField', { label: 'Filename field' })),
    ),
    fields: list('fields/field', attributeSettings, {
      label: 'Fields',
      getFields: { from: 'LDIF', name: 'name', type: 'type', path: 'attribut' },
    }),
    separator: expanded('multiValuedSeparator', { label: 'Multi valued field separator' }),
    limit: rowLimitSetting,
    addsToResult: flag('addtoresultfilename', { label: 'Add filename to result' }),
    fileNameField: fileNameFieldSetting,
    rowNumberField: rowNumberFieldSetting,
    contentTypeField: onlyIf(
      flag('contenttype', { label: 'Include content type?' }),
      newField('contenttype_field', { label: 'Content type fieldname', expands: true }),
    ),
    dnField: onlyIf(
      flag('dn', { label: 'Include DN to output?' }),
      newField('dn_field', { label: 'DN fieldname', expands: true }),
    ),
    additional: group('', fileFieldSettings, { label: 'Additional output fields' }),
  },
  ...readsListOrField,
  layout: ({ settings, input }) =>
    (settings.nameField === undefined ? Layout.empty : input).add(
      ...settings.fields.map(fieldOf),
      ...textField(settings.fileNameField, 100),
      ...countField(settings.rowNumberField),
      ...textField(settings.contentTypeField, 100),
      ...textField(settings.dnField, 100),
      ...fileFields(settings.additional),
    ),
  create({ settings, step }) {
    const { fields, separator } = settings;
    const parsers = fields.map((each) => parser(fieldOf(each)));
    let previous: Row | undefined;

    function valuesOf({ attributes }: LdifRecord, source: FileText, firstIndex: number): Row {
      return fields.map((each, i) => {
        const values = attributes.get(each.attribute.toLowerCase()) ?? [];
        if (values.some((value) => typeof value !== 'string')) {
          if (each.type === 'Binary' && values.length === 1) return values[0];
          throw new ValueError(`The attribute "${each.attribute}" is not text.`, each.name);
        }
        const text = trim(source.validValue(values.join(separator), firstIndex + i), each.trim);
        if (each.repeats && previous && !text) return previous[i];
        return values.length ? parsers[i](text) : null;
      });
    }

    return {
      async run() {
        for await (const { file, row: leading } of await requireFilesToRead(step, settings)) {
          if (settings.addsToResult) addReadFile(step, file);
          const options = { name: file.path, encoding: 'UTF-8', isRepeatable: Boolean(file.size) };
          const source = new FileText(step, { ...options, chunks: () => readChunks(file) });
          for await (const record of ldifRecords(markedTextsOf(source), file.path)) {
            const row = [...leading];
            try {
              previous = valuesOf(record, source, row.length);
              row.push(...previous);
              if (settings.fileNameField) row.push(fileNameOf(file));
              if (settings.rowNumberField) row.push(step.counters.input + 1);
              if (settings.contentTypeField) row.push(contentTypes[record.change ?? ''] ?? 'ATTRIBUTE_CONTENT');
              if (settings.dnField) row.push(source.validValue(record.dn, row.length));
            } catch (error) {
              const { message } = new FileError({ file: file.path, line: record.line }, messageOf(error));
              step.reject(leading, { description: message, code: 'LDIFInput001' });
              continue;
            }
            step.put([...row, ...fileValues(settings.additional, file)]);
            if (++step.counters.input === settings.limit) return;
            if (step.isFull) await step.flush();
          }
        }
      },
    };
  },
});
