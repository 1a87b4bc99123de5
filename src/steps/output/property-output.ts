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
import { localFile } from '../../io/input-file.js';
import { resolvePath } from '../../io/paths.js';
import { writeWhole } from '../../io/transfer.js';
import { requireValid } from '../../values/invalid-bytes.js';
import { dateFormatter, javaDateMask } from '../../values/date-format.js';
import { platform } from '../../values/platform.js';
import { ValueError } from '../../values/value.js';
import { storageOf } from '../shared/rows/storage.js';
import { heldUntilEnd } from '../shared/held-drafts.js';
import { nameUnlessInField, outputName, outputNameSettings, writesOutput } from '../shared/output-name.js';
import { outputNameReader } from '../shared/text/file-source.js';
import { propertyFileBytes, readPropertyFile, Properties } from '../shared/text/property-files.js';

const { extension, addsCopyNumber, addsDate, addsTime } = outputNameSettings;

export default defineStep({
  type: 'PropertyOutput',
  name: 'Properties output',
  kind: 'sink',
  writes: () => true,
  summary:
    'Writes keys and values to a .properties file. If several rows have the same key, only the first is written and passed on.',
  differences: [
    'A null value is written as empty, where Kettle fails.',
    'The rows of one file need not be consecutive. A file is not overwritten when its name comes again.',
  ],
  settings: {
    keyField: required(fieldName('keyfield', { label: 'Key field' })),
    valueField: required(fieldName('valuefield', { label: 'Value field' })),
    comment: expanded('comment', { label: 'Comment' }),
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
    const [keyOf, valueOf] = [keyField, settings.valueField].map((each) => input.find(each).readerAs('String'));
    const fixedName = nameField === undefined ? outputName(settings.file, step) : '';
    const nameOf = nameField === undefined ? (): string => fixedName : outputNameReader(step, nameField);
    const files = new Map<string, Properties>();
    const storage = storageOf(step);
    const hold = heldUntilEnd(step);
    step.onClose(async (outcome) => {
      if (outcome === 'failed') return;
      const comments = [comment, dateFormatter(javaDateMask())(platform.now())].filter(Boolean);
      for (const [path, added] of files) {
        const file = localFile(path);
        let all = added;
        if (settings.appends && file.kind === 'file') {
          all = new Properties(storage);
          const encoding = await readPropertyFile(file, all, step);
          for (const pair of all) requireValid(pair.join('='), path, encoding);
          for (const pair of added) all.set(pair);
        }
        await writeWhole(path, propertyFileBytes(all, comments), { createFolder: settings.createsFolder, hold });
        if (settings.addsToResult) step.addResultFile(path);
      }
    });
    let fileName: string | undefined;
    let path = '';
    return {
      row(row) {
        const [named, key] = [nameOf(row), keyOf(row)];
        if (named !== fileName) [path, fileName] = [resolvePath(named), named];
        if (key === null) throw new ValueError(`The field "${keyField}" holds no key.`, keyField);
        let properties = files.get(path);
        if (!properties) files.set(path, (properties = new Properties(storage)));
        if (!properties.add([key, valueOf(row) ?? ''])) return undefined;
        step.counters.output++;
        return row;
      },
    };
  },
});
