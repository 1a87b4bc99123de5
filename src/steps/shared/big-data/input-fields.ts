// What the steps that read Parquet and Avro have in common.
import { newField, text, valueType, type Step } from '../../../sdk/index.js';
import { requireFile, type InputFile } from '../../../io/file-system/input-file.js';
import { relativePath } from '../../../io/file-system/names.js';
import { FileError, messageOf } from '../../../values/errors.js';
import { field, type Field } from '../../../values/field.js';
import type { ValueType } from '../../../values/value.js';

export const inputFieldSettings = {
  path: text('path', { label: 'Path', inject: 'FIELD_PATH' }),
  name: newField('name', { label: 'Name', inject: 'FIELD_NAME' }),
  type: valueType('type', { label: 'Type', inject: 'FIELD_TYPE' }),
  mask: text('format', {
    label: 'Format',
    holds: 'mask',
    inject: 'FIELD_FORMAT',
    about: "It becomes the field's mask. In reading, it counts only between text and a date.",
  }),
};

export const inputDifferences = [
  "A value that cannot be converted to its field's type is an error. Kettle makes it null.",
  'A time in microseconds or nanoseconds is read as such, with all its digits. Kettle takes it for milliseconds.',
];

export function inputField({ name, type, mask }: { name: string; type: ValueType; mask?: string }): Field {
  return field(name, type === 'None' ? 'String' : type, mask?.trim() ? { mask } : {});
}

/** A file, or the files under a folder. As in Hadoop, names that start with `_` or `.` are left out of a folder. */
export async function dataFiles({ files }: Pick<Step, 'files'>, name: string): Promise<InputFile[]> {
  const file = await files.find(name);
  if (file.kind !== 'folder') {
    requireFile(file);
    return [file];
  }
  const isHidden = ({ path }: InputFile): boolean => /(^|[/\\])[_.]/.test(relativePath(file.path, path));
  return (await files.list(file, true)).filter((each) => each.kind === 'file' && !isHidden(each));
}

/** Puts the file's name into any error of reading it. */
export async function* fromFile<T>(file: InputFile, items: AsyncIterable<T>, step: Step): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    step.signal.throwIfAborted();
    throw new FileError({ file: file.path }, messageOf(error));
  }
}
