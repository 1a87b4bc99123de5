// Unsaved work is kept in the user's home, so that it outlives the editor and never gets into a commit.
import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';
import { z } from 'zod';
import {
  existsLocally,
  makeLocalFolder,
  readLocalFile,
  removeLocalFile,
  writeLocalFile,
} from '../../io/local-files.js';
import { attempt, FileError } from '../../values/errors.js';

export interface Draft {
  /** The hash of the file that the changes were made to. */
  base: string;
  bytes: Buffer;
}

const storedDraft = z.object({ format: z.literal(1), file: z.string(), base: z.string(), content: z.base64() });

export const hashOf = (content: Buffer | string): string => createHash('sha256').update(content).digest('hex');

const placeOf = (file: string): string => path.join(homedir(), '.samovar', 'drafts', `${hashOf(file)}.json`);

export const hasDraft = (file: string): boolean => existsLocally(placeOf(file));

export function readDraft(file: string): Draft | undefined {
  if (!hasDraft(file)) return undefined;
  const stored = attempt(() => storedDraft.parse(JSON.parse(readLocalFile(placeOf(file)).toString())));
  if (!stored)
    throw new FileError({ file: placeOf(file) }, `These unsaved changes to ${file} cannot be read. Move them away.`);
  return { base: stored.base, bytes: Buffer.from(stored.content, 'base64') };
}

export function writeDraft(file: string, { base, bytes }: Draft): void {
  // A draft has the file's passwords.
  makeLocalFolder(path.dirname(placeOf(file)), { mode: 0o700 });
  writeLocalFile(placeOf(file), JSON.stringify({ format: 1, file, base, content: bytes.toString('base64') }));
}

export function removeDraft(file: string): void {
  if (hasDraft(file)) removeLocalFile(placeOf(file));
}
