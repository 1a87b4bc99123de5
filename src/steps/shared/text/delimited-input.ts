import type { Step } from '../../../sdk/index.js';
import { readChunks, type InputFile } from '../../../io/file-system/input-file.js';
import type { Chunks } from '../../../io/streams/chunks.js';
import { withoutEndMark } from '../../../io/text/transcode.js';
import { retyped, type Field } from '../../../values/field.js';
import { fileText, type FileText } from '../file-text.js';
import { INVALID_BYTES_DIFFERENCE } from '../invalid-bytes.js';

export const END_MARK_DIFFERENCE = 'A Ctrl-Z at the end of a file is not data.';

export const delimitedDifferences = [
  INVALID_BYTES_DIFFERENCE,
  'A header that holds no field name fails the step if the next line holds all of them.',
  "Excel's `sep=` line above the header is skipped.",
  END_MARK_DIFFERENCE,
  'If several fields are declared, a record that is a git conflict marker fails the step.',
];

export const fieldInjectionKeys = {
  name: 'FIELD_NAME',
  type: 'FIELD_TYPE',
  mask: 'FIELD_FORMAT',
  currency: 'FIELD_CURRENCY',
  decimal: 'FIELD_DECIMAL',
  grouping: 'FIELD_GROUP',
  length: 'FIELD_LENGTH',
  precision: 'FIELD_PRECISION',
  trim: 'FIELD_TRIM_TYPE',
};

/** The same field with lazy conversion: its values stay text until a step needs them. */
export const lazyField = (field: Field): Field => ({
  ...field,
  lazy: { ...retyped(field, 'String'), length: -1, precision: -1 },
});

/** The text of a file, without a Ctrl-Z at its end. */
export const textSource = (
  file: InputFile,
  encoding: string,
  step: Step,
  chunks = (): Chunks => readChunks(file),
): FileText => fileText(step, file, encoding, { chunks, prepare: withoutEndMark });
