import type { Step } from '../../sdk/index.js';
import type { FileSystem } from '../../io/file-system/file-system.js';
import { requireFile, type InputFile } from '../../io/file-system/input-file.js';
import type { Layout } from '../../values/layout.js';
import { ValueError, type Row } from '../../values/value.js';

/** Compiles the reading of a field that must hold a file name. */
export function nameReader(input: Layout, fieldName: string): (row: Row) => string {
  const read = input.find(fieldName).readerAs('String');
  return (row) => {
    const name = read(row);
    if (!name) throw new ValueError(`The field "${fieldName}" holds no file name.`);
    return name;
  };
}

/** Looks up a name, and throws unless it is that of a file. */
export async function existingFile(files: FileSystem, name: string): Promise<InputFile> {
  const file = await files.find(name);
  requireFile(file);
  return file;
}

/** Like `nameReader`, for the name of a file or folder that the step writes. */
export function outputNameReader(step: Step, fieldName: string): (row: Row) => string {
  const read = nameReader(step.input.layout, fieldName);
  const source = `The field "${fieldName}"`;
  return (row) => step.run.outputNamedBy(source, read(row));
}
