import fs from 'node:fs';
import type { Chunks } from './archive.js';
import { readChunks, type InputFile } from './input-file.js';
import { OutputFile, type OutputFileOptions } from './output-file.js';

function localPath(file: InputFile): string {
  if (file.archive) throw new Error(`${file.path} is in an archive, which can only be read.`);
  return file.path;
}

/** Writes a file that appears whole or not at all. */
export async function writeWhole(
  target: string,
  chunks: AsyncIterable<Uint8Array> | Chunks,
  options?: OutputFileOptions,
): Promise<void> {
  const file = new OutputFile(target, options);
  try {
    for await (const chunk of chunks) file.write(chunk);
    file.commit();
  } finally {
    file.discard();
  }
}

export const removeFile = (file: InputFile): void => fs.rmSync(localPath(file));

/** Renames a file, or copies and removes it if the target is on another file system. */
export async function moveFile(file: InputFile, target: string): Promise<void> {
  try {
    fs.renameSync(localPath(file), target);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
    await writeWhole(target, readChunks(file));
    removeFile(file);
  }
}
