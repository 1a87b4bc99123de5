import type { AccessTable } from '../../formats/access/access-table.js';
import { fileNameOf, readWhole, type InputFile } from '../../io/file-system/input-file.js';
import { requireListed } from '../../io/file-system/listing.js';
import { importOptional } from '../../io/optional-packages.js';
import {
  defineStep,
  expanded,
  flag,
  group,
  list,
  newField,
  onlyIf,
  required,
  usedIf,
  type SettingsOf,
} from '../../sdk/index.js';
import { converter } from '../../values/convert.js';
import { messageOf } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import type { Row, Value } from '../../values/value.js';
import { readingFile } from '../shared/documents/documents.js';
import { readFieldSettings } from '../shared/documents/read-fields.js';
import { trimmedField } from '../shared/field-settings.js';
import {
  countField,
  fileFields,
  fileFieldSettings,
  fileNameFieldSetting,
  fileValues,
  rowNumberFieldSetting,
  textField,
} from '../shared/file-fields.js';
import {
  addReadFile,
  fileList,
  filesToRead,
  nameFieldSetting,
  readsListOrField,
  rowLimitSetting,
} from '../shared/input-files.js';
import { repeater, textValueSettings } from '../shared/text-values.js';

const packages = ['mdb-reader'];

const columnField = {
  ...readFieldSettings,
  column: expanded('attribut', { label: 'Column' }),
  repeats: textValueSettings.repeats,
};

function valueReader(
  table: AccessTable,
  declared: SettingsOf<typeof columnField>,
): (record: Record<string, unknown>) => Value {
  const column = table.column(declared.column);
  const convert = converter(field(declared.name, column.type), trimmedField(declared));
  return (record) => convert(column.read(record));
}

export default defineStep({
  type: 'AccessInput',
  name: 'Microsoft Access input',
  kind: 'source',
  summary: 'Reads a table of .mdb or .accdb files. A rejected row gets the error code `AccessInput001`.',
  differences: [
    'A table that is missing or damaged fails the step. Kettle ends without an error.',
    "An OLE object is read as its bytes, where Kettle gives the name of Java's array.",
    'A row that has grown too large for its page comes where it is now stored, so it may come later than in Kettle.',
  ],
  settings: {
    files: fileList(),
    nameField: nameFieldSetting,
    table: required(expanded('table_name', { label: 'Table' })),
    fields: list('fields/field', columnField, {
      label: 'Fields',
      getFields: { from: 'Access', name: 'name', type: 'type', path: 'attribut' },
    }),
    limit: rowLimitSetting,
    addsToResult: flag('isaddresult', { label: 'Add filename to result', default: true }),
    fileNameField: fileNameFieldSetting,
    tableField: onlyIf(
      flag('tablename', { label: 'Include tablename in output' }),
      newField('tablename_field', { label: 'Tablename fieldname', expands: true }),
    ),
    rowNumberField: {
      ...rowNumberFieldSetting,
      about: 'As in Kettle, the first row is 1, or 0 if the number is reset for each file.',
    },
    numbersByFile: usedIf(
      ({ rowNumberField }: { rowNumberField?: unknown }) => rowNumberField !== undefined,
      flag('resetrownumber', { label: 'Reset rownum per file' }),
    ),
    additional: group('', fileFieldSettings, { label: 'Additional output fields' }),
  },
  packages,
  ...readsListOrField,
  start: async ({ settings: { nameField, files }, step }) =>
    nameField === undefined ? requireListed(await step.files.listFiles(files)) : [],
  layout: ({ settings, input }) =>
    (settings.nameField === undefined ? Layout.empty : input).add(
      ...settings.fields.map(trimmedField),
      ...textField(settings.fileNameField, 250),
      ...textField(settings.tableField, 250),
      ...countField(settings.rowNumberField),
      ...fileFields(settings.additional),
    ),
  create({ settings, started: listed, step }) {
    const { fields, limit, fileNameField, tableField, rowNumberField } = settings;
    const repeaters = fields.map(repeater);
    let number = 1;

    /** Gives false once the limit is reached. */
    async function readFile(file: InputFile, leading: Row): Promise<boolean> {
      const { AccessTable } = await importOptional(packages, () => import('../../formats/access/access-table.js'));
      const table = new AccessTable(await readWhole(file), settings.table);
      const readers = fields.map((each) => valueReader(table, each));
      const names = [...(fileNameField ? [fileNameOf(file)] : []), ...(tableField ? [table.name] : [])];
      const details = fileValues(settings.additional, file);
      for (const record of table.records(fields.map(({ column }) => column))) {
        try {
          const values = readers.map((read, i) => repeaters[i](read(record)));
          step.put([...leading, ...values, ...names, ...(rowNumberField ? [number] : []), ...details]);
          step.counters.input++;
          number++;
        } catch (error) {
          if (!step.hasErrorHop) throw error;
          step.reject(leading.slice(), {
            description: messageOf(error),
            code: 'AccessInput001',
          });
        }
        // As in Kettle, the limit is one of row numbers, so with a reset one row more is read.
        if (limit > 0 && number > limit) return false;
        if (step.isFull) await step.flush();
      }
      return true;
    }

    return {
      async run() {
        for await (const { file, row } of filesToRead(step, settings.nameField, listed)) {
          if (settings.numbersByFile) number = 0;
          if (settings.addsToResult) addReadFile(step, file);
          if (!(await readingFile(file, readFile(file, row)))) return;
        }
      },
    };
  },
});
