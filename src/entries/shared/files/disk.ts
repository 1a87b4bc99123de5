import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Chunks } from '../../../io/archive.js';
import { localFile, readChunks, type InputFile } from '../../../io/input-file.js';
import { OutputFile } from '../../../io/output-file.js';
import { resolvePath } from '../../../io/paths.js';
import { referencesIn } from '../../../project/variables.js';

/** The path of something to delete or move away. One that a missing variable may have turned into another is refused. */
export function removablePath(name: string): string {
  if (!name.trim()) throw new Error('Nothing is removed, since the path is empty.');
  const resolved = resolvePath(name);
  const unset = referencesIn(name).find((variable) => !referencesIn(resolved).includes(variable));
  if (unset) throw new Error(`"${name}" is left alone, since the variable ${unset} is not set.`);
  if (path.dirname(resolved) === resolved) throw new Error(`"${name}" is left alone, since it is the root folder.`);
  return resolved;
}

export const deleteDifference = 'The root folder is refused, and so is a path in which `..` cancels an unset variable.';

/** The path of a folder that must be there, or may be made. */
export function readyFolder(name: string, creates: boolean): string {
  const { kind, path: folder } = localFile(resolvePath(name));
  if (kind === 'file') throw new Error(`${folder} is a file, not a folder.`);
  if (kind === 'missing' && !creates) throw new Error(`The folder ${folder} does not exist.`);
  fs.mkdirSync(folder, { recursive: true });
  return folder;
}

/** Writes a file, which appears only once it is whole, making its folder if need be. */
export async function save(target: string, chunks: Chunks, signal: AbortSignal): Promise<void> {
  const file = new OutputFile(target, { createFolder: true });
  try {
    for await (const chunk of chunks) {
      file.write(chunk);
      await nextTurn(undefined, { signal });
    }
    file.commit();
  } finally {
    file.discard();
  }
}

export async function copyFile(source: InputFile, target: string, signal: AbortSignal): Promise<void> {
  if (!source.archive && fs.existsSync(target) && fs.realpathSync(target) === fs.realpathSync(source.path))
    throw new Error(`${source.path} cannot be copied onto itself.`);
  await save(target, readChunks(source), signal);
}

export async function moveFile(source: string, target: string, signal: AbortSignal): Promise<void> {
  fs.mkdirSync(path.dirname(target), { recursive: true });
  try {
    fs.renameSync(source, target);
  } catch (error) {
    // Another file system can only be copied to.
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
    await copyFile(localFile(source), target, signal);
    fs.unlinkSync(source);
  }
}

export async function haveSameBytes(a: InputFile, b: InputFile): Promise<boolean> {
  const { createHash } = await import('node:crypto');
  const digestOf = async (file: InputFile): Promise<string> => {
    const hash = createHash('sha256');
    for await (const chunk of readChunks(file)) hash.update(chunk);
    return hash.digest('hex');
  };
  return a.size === b.size && (await digestOf(a)) === (await digestOf(b));
}
