import { posix } from 'node:path';
import type { Chunks } from '../streams/chunks.js';
import { draftName } from '../file-system/draft-names.js';
import { tuning } from '../tuning.js';
import { messageOf } from '../../values/errors.js';
import type { RemoteFolder } from './remote-folder.js';

export const uploadDifference =
  'An upload appears only once it is whole, unless the server forbids renaming or `SAMOVAR_UPLOAD_IN_PLACE` is Y.';

const draftOf = (name: string): string => posix.join(posix.dirname(name), draftName(posix.basename(name)));

const ignore = (): void => undefined;

/** Uploads files under other names, and renames each when it is whole. `warn` hears of a folder that does not allow it. */
export function uploader(
  remote: RemoteFolder,
  warn: (text: string) => void,
): (name: string, chunks: Chunks) => Promise<void> {
  const takesDrafts = new Map<string, boolean>();

  /** Tried with an empty file, since a server that refuses may keep what it was given, or pass it on. */
  async function canRename(name: string): Promise<boolean> {
    if (tuning.uploadsInPlace) return false;
    const [first, second] = [draftOf(name), draftOf(name)];
    try {
      await remote.upload(first, []);
      await remote.rename(first, second);
      await remote.remove(second);
      return true;
    } catch (error) {
      await remote.remove(first).catch(ignore);
      warn(`${messageOf(error)}. Files go straight to their names; SAMOVAR_UPLOAD_IN_PLACE=Y spares the attempt.`);
      return false;
    }
  }

  return async (name, chunks) => {
    const folder = posix.dirname(name);
    if (!takesDrafts.has(folder)) takesDrafts.set(folder, await canRename(name));
    if (!takesDrafts.get(folder)) return remote.upload(name, chunks);
    const draft = draftOf(name);
    try {
      await remote.upload(draft, chunks);
      await replace(remote, draft, name);
    } catch (error) {
      await remote.remove(draft).catch(ignore);
      throw error;
    }
  };
}

/** Many servers will not rename onto a file. The old one then steps aside, and comes back if the new one cannot follow. */
async function replace(remote: RemoteFolder, draft: string, name: string): Promise<void> {
  try {
    return await (remote.supersede?.(draft, name) ?? remote.rename(draft, name));
  } catch (error) {
    if (await remote.hasFolder(name)) throw new Error(`${name} is a folder on the server.`, { cause: error });
  }
  const aside = draftOf(name);
  await remote.rename(name, aside);
  try {
    await remote.rename(draft, name);
  } catch (error) {
    await remote.rename(aside, name).catch(ignore);
    throw error;
  }
  await remote.remove(aside);
}
