import { flag, newField, onlyIf, type Step } from '../../../sdk/index.js';
import { inputFile, requireFile, type InputFile } from '../../../io/input-file.js';
import { field, type Field } from '../../../values/field.js';
import type { Layout } from '../../../values/layout.js';
import { ValueError, type Row } from '../../../values/value.js';
import { filesNamedBy } from '../input-files.js';

export const fileNameFieldSetting = onlyIf(
  flag('include', { label: 'Include filename in output' }),
  newField('include_field', { label: 'Filename fieldname', expands: true }),
);

export const rowNumberFieldSetting = onlyIf(
  flag('rownum', { label: 'Include rownum in output' }),
  newField('rownum_field', { label: 'Rownum fieldname', expands: true }),
);

export const countField = (name: string | undefined): Field[] =>
  name ? [field(name, 'Integer', { length: 10, precision: 0 })] : [];

export const textField = (name: string | undefined, length = -1): Field[] =>
  name ? [field(name, 'String', { length })] : [];

/** The files that a field names, each with its row; without such a field, the listed ones. */
export function filesToRead(
  step: Step,
  nameField: string | undefined,
  listed: InputFile[],
): AsyncIterable<{ file: InputFile; row: Row }> | { file: InputFile; row: Row }[] {
  return nameField === undefined ? listed.map((file) => ({ file, row: [] })) : filesNamedBy(step, nameField);
}

/** Reads a field that must hold a name. */
export function nameReader(input: Layout, fieldName: string): (row: Row) => string {
  const read = input.find(fieldName).readerAs('String');
  return (row) => {
    const name = read(row);
    if (!name) throw new ValueError(`The field "${fieldName}" holds no file name.`);
    return name;
  };
}

export async function existingFile(name: string): Promise<InputFile> {
  const file = await inputFile(name);
  requireFile(file);
  return file;
}

/** Reads the name of a file or folder to write from a field. */
export function outputNameReader(step: Step, fieldName: string): (row: Row) => string {
  const read = nameReader(step.input.layout, fieldName);
  const source = `The field "${fieldName}"`;
  return (row) => step.run.outputNamedBy(source, read(row));
}
