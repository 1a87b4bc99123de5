import { choice, defineStep, fieldName, rowForRow, type ResultFile } from '../../sdk/index.js';
import { resultFileTypes } from '../shared/result-rows.js';

export default defineStep({
  type: 'FilesToResult',
  name: 'Set files in result',
  kind: 'transform',
  summary: 'Adds the file that each row names to the result files.',
  settings: {
    field: fieldName('filename_field', { label: 'Filename field' }),
    fileType: choice('file_type', Object.keys(resultFileTypes) as ResultFile['type'][], {
      label: 'Type of file to set',
      otherwise: 'GENERAL',
    }),
  },
  flow: rowForRow,
  keepsLazy: true,
  create({ settings, input, step }) {
    const nameOf = input.find(settings.field).readerAs('String');
    return {
      row(row) {
        step.addResultFile(step.files.resolve(nameOf(row) ?? ''), '', settings.fileType);
        return row;
      },
    };
  },
});
