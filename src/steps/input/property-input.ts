import {
  choice,
  defineStep,
  expanded,
  flag,
  group,
  list,
  newField,
  onlyIf,
  usedIf,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import { readIniFile } from '../../formats/properties/ini-file.js';
import { Properties, type Pair } from '../../formats/properties/properties.js';
import { fileNameOf, type InputFile } from '../../io/file-system/input-file.js';
import { FileError, messageOf } from '../../values/errors.js';
import { unmarked } from '../../values/invalid-bytes.js';
import { Layout } from '../../values/layout.js';
import { parser } from '../../values/parse.js';
import { trim } from '../../values/text.js';
import type { Row, Value } from '../../values/value.js';
import { declaredField, fieldSettings, trimSetting } from '../shared/field-settings.js';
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
  nameFieldSetting,
  readsListOrField,
  requireFilesToRead,
  rowLimitSetting,
} from '../shared/input-files.js';
import { INVALID_BYTES_DIFFERENCE, invalidLineOf, validPart } from '../shared/invalid-bytes.js';
import { readPropertyFile } from '../shared/read-properties.js';
import { storageOf } from '../shared/rows/storage.js';

const schema = {
  files: fileList(),
  nameField: nameFieldSetting,
  fileType: choice('file_type', ['property', 'ini', 'INI file'], {
    label: 'File Type',
    synonyms: ['Properties file'],
    otherwise: 'property',
    suggestions: ['property', 'ini'],
    choiceLabels: { property: 'Properties file', ini: 'INI file' },
  }),
  encoding: expanded('encoding', {
    label: 'Encoding',
    about: 'Applies only to INI files. As in Java, a properties file is read as Latin-1.',
    holds: 'encoding',
  }),
  section: usedIf(
    ({ fileType }: { fileType: string }) => fileType !== 'property',
    expanded('section', {
      label: 'Section',
      about: 'The section of an INI file to read. If it is empty, all sections are read.',
    }),
  ),
  expandsValues: flag('resolvevaluevariable', {
    label: 'Substitute variable for value',
    about: 'Replaces the variables in the values that are read.',
  }),
  addsToResult: flag('isaddresult', { label: 'Add filename to result', default: true }),
  limit: rowLimitSetting,
  fields: list(
    'fields/field',
    {
      ...fieldSettings,
      name: newField('name', { label: 'Name', expands: true }),
      part: choice('column', ['key', 'value'], {
        label: 'Column',
        otherwise: 'key',
        about: 'Whether the field gets the key or the value.',
      }),
      trim: trimSetting,
      repeats: flag('repeat', { label: 'Repeat', about: 'An empty value is replaced by the value in the row before.' }),
    },
    { label: 'Fields', getFields: { from: 'choices', name: 'name', path: 'column' } },
  ),
  fileNameField: fileNameFieldSetting,
  rowNumberField: rowNumberFieldSetting,
  numbersByFile: usedIf(
    ({ rowNumberField }: { rowNumberField?: unknown }) => rowNumberField !== undefined,
    flag('resetrownumber', {
      label: 'Reset Rownum per file',
      about: 'Numbers the rows of each file from 0.',
    }),
  ),
  sectionField: onlyIf(
    flag('ini_section', { label: 'Include section name in output' }),
    newField('ini_section_field', { label: 'Section name field', expands: true }),
  ),
  additional: group('', fileFieldSettings, { label: 'Additional output fields' }),
};

/** The keys of a properties file, or of one section of an INI file. */
interface Part {
  file: InputFile;
  encoding: string;
  section: string | null;
  pairs: Iterable<Pair>;
}

async function partsOf(
  file: InputFile,
  settings: SettingsOf<typeof schema>,
  properties: Properties,
  step: Step,
): Promise<Part[]> {
  properties.clear();
  if (settings.fileType === 'property')
    return [{ file, encoding: await readPropertyFile(file, properties, step), section: null, pairs: properties }];
  const { sections, encoding } = await readIniFile(file, settings.encoding);
  const wanted = [...sections].filter(([name]) => !settings.section || name === settings.section);
  if (settings.section && !wanted.length)
    throw new FileError({ file: file.path }, `There is no section "${settings.section}".`);
  return wanted.map(([section, pairs]) => ({ file, encoding, section, pairs }));
}

export default defineStep({
  type: 'PropertyInput',
  name: 'Property input',
  kind: 'source',
  summary: 'Gives a row for each key of a .properties or INI file.',
  differences: [INVALID_BYTES_DIFFERENCE],
  settings: schema,
  ...readsListOrField,
  layout: ({ settings, input }) =>
    (settings.nameField === undefined ? Layout.empty : input).add(
      ...settings.fields.map((each) => declaredField(each)),
      ...textField(settings.fileNameField, 500),
      ...countField(settings.rowNumberField),
      ...textField(settings.sectionField, 500),
      ...fileFields(settings.additional),
    ),
  create({ settings, step, variables }) {
    const { fileNameField, rowNumberField, sectionField, expandsValues, limit } = settings;
    const readers = settings.fields.map((each) => {
      const parse = parser(declaredField(each));
      let last: Value | undefined;
      return (written: string): Value => {
        const text = trim(each.part === 'value' && expandsValues ? variables.expand(written) : written, each.trim);
        if (!each.repeats || text || last === undefined) last = parse(text);
        return last;
      };
    });

    const properties = new Properties(storageOf(step));
    let number = 1;
    function put({ file, encoding, section }: Part, leading: Row, [key, value]: Pair): void {
      const row = [...leading];
      const valid = (text: string): string => validPart(text, step, row.length, encoding);
      try {
        for (const [i, read] of readers.entries())
          row.push(read(valid(settings.fields[i].part === 'key' ? key : value)));
        if (fileNameField) row.push(fileNameOf(file));
        if (rowNumberField) row.push(number);
        if (sectionField) row.push(section && variables.expand(valid(section)));
      } catch (error) {
        const place = { file: file.path, line: invalidLineOf(error) };
        const { message } = new FileError(place, `Key ${unmarked(key)}: ${messageOf(error)}`);
        return step.reject(leading, { description: message, code: 'PropertyInput001' });
      }
      number++;
      step.counters.input++;
      step.put([...row, ...fileValues(settings.additional, file)]);
    }

    return {
      async run() {
        for await (const { file, row } of await requireFilesToRead(step, settings)) {
          if (settings.numbersByFile) number = 0;
          if (settings.addsToResult) addReadFile(step, file);
          for (const part of await partsOf(file, settings, properties, step)) {
            for (const pair of part.pairs) {
              put(part, row, pair);
              if (limit > 0 && number > limit) return;
              if (step.isFull) await step.flush();
            }
          }
          await step.flush();
        }
      },
    };
  },
});
