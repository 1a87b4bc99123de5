// Temporary: callers are moving to the new paths.
import { files, type InputFile } from './input-file.js';
import fs from 'node:fs';
export const writeWhole = files.write.bind(files);
export function removeFile(file: InputFile): void {
  if (file.archive) throw new Error(`${file.path} is in an archive, which can only be read.`);
  fs.rmSync(file.path);
}
export const moveFile = (file: InputFile, target: string): Promise<void> => files.move(file.path, target);
