import { defineStep, fieldName, flag, newField, readsFile, rowForRow } from '../../sdk/index.js';
import { existsLocally, renameLocalFile } from '../../io/local-files.js';
import { field } from '../../values/field.js';
import { requireResultName } from '../shared/result-field.js';

/**
 * As in Kettle, a file is locked if it cannot be renamed to its own name. Windows refuses that for an open file.
 * A file on a server is never locked.
 */
function isLocked(path: string): boolean {
  try {
    if (existsLocally(path)) renameLocalFile(path, path);
    return false;
  } catch {
    return true;
  }
}

export default defineStep({
  type: 'FileLocked',
  name: 'Check if file is locked',
  kind: 'transform',
  summary: 'Tells whether another program has locked the file that a field names.',
  settings: {
    nameField: fieldName('filenamefield', { label: 'Filename field' }),
    resultField: newField('resultfieldname', { label: 'Result fieldname' }),
    addsToResult: flag('addresultfilenames', { label: 'Add filename to result' }),
  },
  flow: rowForRow,
  effects: () => [readsFile()],
  errorCode: 'FileLocked001',
  errorField: ({ resultField }) => resultField,
  keepsLazy: true,
  verify({ resultField }) {
    requireResultName(resultField);
  },
  layout: ({ settings, input }) => input.add(field(settings.resultField, 'Boolean')),
  create({ settings, input, step }) {
    const nameOf = input.find(settings.nameField).readerAs('String');
    return {
      row(row) {
        const name = nameOf(row);
        const path = name ? step.files.resolve(name) : undefined;
        if (path && settings.addsToResult) step.addResultFile(path);
        return [...row, path !== undefined && isLocked(path)];
      },
    };
  },
});
