import {
  defineStep,
  expanded,
  expandedField,
  fieldName,
  flag,
  fromSettings,
  group,
  onlyIf,
  required,
  writesFile,
} from '../../sdk/index.js';
import { Properties } from '../../formats/properties/properties.js';
import { propertyFileBytes } from '../../formats/properties/property-file.js';
import { dateFormatter, javaDateMask } from '../../values/date-format.js';
import { requireValid } from '../../values/invalid-bytes.js';
import { platform } from '../../values/platform.js';
import { ValueError } from '../../values/value.js';
import { outputNameReader } from '../shared/file-names.js';
import { heldUntilEnd } from '../shared/held-drafts.js';
import { nameUnlessInField, outputName, outputNameSettings, writesOutput } from '../shared/output-name.js';
import { readPropertyFile } from '../shared/read-properties.js';
import { storageOf } from '../shared/rows/storage.js';

const { extension, addsCopyNumber, addsDate, addsTime } = outputNameSettings;

export default defineStep({
  type: 'PropertyOutput',
  name: 'Properties output',
  kind: 'sink',
  summary:
    'Writes keys and values to a .properties file. If several rows have the same key, only the first is written and passed on.',
  differences: [
    'A null value is written as empty, where Kettle fails.',
    'The rows of one file need not be consecutive. A file is not overwritten when its name comes again.',
  ],
  settings: {
    keyField: required(fieldName('keyfield', { label: 'Key field' })),
    valueField: required(fieldName('valuefield', { label: 'Value field' })),
    comment: expanded('comment', { label: 'Comment', language: 'text' }),
    file: group('file', { name: nameUnlessInField, extension, addsCopyNumber, addsDate, addsTime }, { label: 'File' }),
    nameField: onlyIf(
      flag('fileNameInField', { label: 'Accept file name from field' }),
      required(expandedField('fileNameField', { label: 'File name field' })),
    ),
    appends: flag('file/append', { label: 'Append' }),
    createsFolder: flag('file/create_parent_folder', { label: 'Create parent folder' }),
    addsToResult: flag('file/AddToResult', { label: 'Add File to result' }),
  },
  flow: fromSettings,
  effects: ({ file, nameField }) => [nameField === undefined ? writesOutput(file) : writesFile()],
  errorCode: 'PROPSOUTPUTO001',
  keepsLazy: true,
  create({ settings, input, step }) {
    const { keyField, nameField, comment } = settings;
    const keyOf = input.find(keyField).readerAs('String');
    const valueOf = input.find(settings.valueField).readerAs('String');
    const fixedName = nameField === undefined ? outputName(settings.file, step) : '';
    const nameOf = nameField === undefined ? (): string => fixedName : outputNameReader(step, nameField);
    const files = new Map<string, Properties>();
    const storage = storageOf(step);
    const hold = heldUntilEnd(step);

    step.onClose(async (outcome) => {
      if (outcome === 'failed') return;
      const comments = [comment, dateFormatter(javaDateMask())(platform.now())].filter(Boolean);
      for (const [path, added] of files) {
        const file = await step.files.stat(path);
        let all = added;
        if (settings.appends && file.kind === 'file') {
          all = new Properties(storage);
          const encoding = await readPropertyFile(file, all, step);
          for (const pair of all) requireValid(pair.join('='), path, encoding);
          for (const pair of added) all.set(pair);
        }
        await step.files.write(path, propertyFileBytes(all, comments), { createFolder: settings.createsFolder, hold });
        if (settings.addsToResult) step.addResultFile(path);
      }
    });

    let fileName: string | undefined;
    let path = '';
    return {
      row(row) {
        const named = nameOf(row);
        const key = keyOf(row);
        if (named !== fileName) {
          path = step.files.resolve(named);
          fileName = named;
        }
        if (key === null) throw new ValueError(`The field "${keyField}" holds no key.`, keyField);
        let properties = files.get(path);
        if (!properties) {
          properties = new Properties(storage);
          files.set(path, properties);
        }
        if (!properties.add([key, valueOf(row) ?? ''])) return undefined;
        step.counters.output++;
        return row;
      },
    };
  },
});
