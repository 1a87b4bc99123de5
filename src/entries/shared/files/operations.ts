// File operations with the safeguards that all entries share.
import { dirname } from 'node:path';
import type { FileSystem } from '../../../io/file-system/file-system.js';
import { readChunks, type InputFile } from '../../../io/file-system/input-file.js';
import type { Chunks } from '../../../io/streams/chunks.js';
import { referencesIn } from '../../../project/variables.js';
import type { EntryContext } from '../../../sdk/index.js';

export type FileContext = Pick<EntryContext<unknown>, 'files' | 'signal'>;

/** The path of something to delete or move away. It refuses a name that an unset variable may have turned into another. */
export function removablePath(files: FileSystem, name: string): string {
  if (!name.trim()) throw new Error('Nothing is removed, since the path is empty.');
  const resolved = files.resolve(name);
  const unset = referencesIn(name).find((variable) => !referencesIn(resolved).includes(variable));
  if (unset) throw new Error(`"${name}" is left alone, since the variable ${unset} is not set.`);
  if (dirname(resolved) === resolved) throw new Error(`"${name}" is left alone, since it is the root folder.`);
  return resolved;
}

export const deleteDifference =
  'The entry refuses to remove the root folder, or a path in which `..` cancels out an unset variable.';

/** Checks that a folder exists, or makes it if `creates` is true. Gives its path back. */
export async function requireFolder(files: FileSystem, path: string, creates: boolean): Promise<string> {
  const { kind } = await files.stat(path);
  if (kind === 'file') throw new Error(`${path} is a file, not a folder.`);
  if (kind === 'missing' && !creates) throw new Error(`The folder ${path} does not exist.`);
  if (kind === 'missing') await files.makeFolder(path);
  return path;
}

/** Writes a file and makes its folder if needed. The file appears only once it is whole. */
export function saveFile({ files, signal }: FileContext, target: string, chunks: Chunks): Promise<void> {
  return files.write(target, chunks, { createFolder: true, signal });
}

export async function copyFile(context: FileContext, source: InputFile, target: string): Promise<void> {
  if (!source.archive && (await context.files.isSameFile(target, source.path)))
    throw new Error(`${source.path} cannot be copied onto itself.`);
  await saveFile(context, target, readChunks(source));
}

export function moveFile({ files, signal }: FileContext, source: string, target: string): Promise<void> {
  return files.move(source, target, { createFolder: true, signal });
}

async function digestOf(file: InputFile): Promise<string> {
  const { createHash } = await import('node:crypto');
  const hash = createHash('sha256');
  for await (const chunk of readChunks(file)) hash.update(chunk);
  return hash.digest('hex');
}

export async function haveSameBytes(a: InputFile, b: InputFile): Promise<boolean> {
  return a.size === b.size && (await digestOf(a)) === (await digestOf(b));
}
