import { defineStep, fieldName, flag, newField, onlyIf, readsFile, rowForRow } from '../../sdk/index.js';
import { field } from '../../values/field.js';
import { textField } from '../shared/file-fields.js';
import { addReadFile } from '../shared/input-files.js';
import { requireResultName } from '../shared/result-field.js';

export default defineStep({
  type: 'FileExists',
  name: 'File exists',
  kind: 'transform',
  summary: 'Tells whether the file or folder that a field names exists.',
  settings: {
    nameField: fieldName('filenamefield', { label: 'Filename field' }),
    resultField: newField('resultfieldname', { label: 'Result fieldname', expands: true }),
    typeField: onlyIf(
      flag('includefiletype', { label: 'Include file type' }),
      newField('filetypefieldname', {
        label: 'File type field',
        expands: true,
        about: 'The new field holds `file` or `folder`, or null if nothing has that name.',
      }),
    ),
    addsToResult: flag('addresultfilenames', { label: 'Add filename to result' }),
  },
  flow: rowForRow,
  effects: () => [readsFile()],
  errorCode: 'FileExistsO01',
  errorField: ({ resultField }) => resultField,
  keepsLazy: true,
  verify({ resultField }) {
    requireResultName(resultField);
  },
  layout: ({ settings, input }) => input.add(field(settings.resultField, 'Boolean'), ...textField(settings.typeField)),
  create({ settings, input, step }) {
    const nameOf = input.find(settings.nameField).readerAs('String');
    return {
      async slowRow(row) {
        const name = nameOf(row);
        const file = name?.trim() ? await step.files.find(name) : undefined;
        const kind = !file || file.kind === 'missing' ? null : file.kind;
        if (settings.addsToResult && file?.kind === 'file') addReadFile(step, file);
        return settings.typeField ? [...row, kind !== null, kind] : [...row, kind !== null];
      },
    };
  },
});
