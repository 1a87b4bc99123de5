import { posix } from 'node:path';
import { messageOf } from '../../values/errors.js';
import { draftName } from '../file-system/draft-names.js';
import type { Chunks } from '../streams/chunks.js';
import { tuning } from '../tuning.js';
import type { RemoteFolder } from './remote-folder.js';

export const uploadDifference =
  'An upload appears only once it is whole, unless the server forbids renaming or `SAMOVAR_UPLOAD_IN_PLACE` is Y.';

export const draftOf = (name: string): string => posix.join(posix.dirname(name), draftName(posix.basename(name)));

const ignore = (): void => undefined;

/** Whether a file can be sent as a draft. An empty one is tried, since a server that refuses to rename may keep it or pass it on. */
export async function canRename(remote: RemoteFolder, name: string, warn: (text: string) => void): Promise<boolean> {
  if (tuning.uploadsInPlace) return false;
  const first = draftOf(name);
  const second = draftOf(name);
  try {
    await remote.upload(first, []);
    await remote.rename(first, second);
    await remote.remove(second);
    return true;
  } catch (error) {
    if (remote.isClosed) throw error;
    await remote.remove(first).catch(ignore);
    warn(`${messageOf(error)}. Files go straight to their names; SAMOVAR_UPLOAD_IN_PLACE=Y spares the attempt.`);
    return false;
  }
}

/** Makes a function that uploads a file as a draft and then renames it. `warn` is called for a folder that forbids that. */
export function uploader(
  remote: RemoteFolder,
  warn: (text: string) => void,
): (name: string, chunks: Chunks) => Promise<void> {
  const allowsDrafts = new Map<string, boolean>();

  return async (name, chunks) => {
    const folder = posix.dirname(name);
    if (!allowsDrafts.has(folder)) allowsDrafts.set(folder, await canRename(remote, name, warn));
    if (!allowsDrafts.get(folder)) return remote.upload(name, chunks);
    const draft = draftOf(name);
    try {
      await remote.upload(draft, chunks);
      await publish(remote, draft, name);
    } catch (error) {
      await remote.remove(draft).catch(ignore);
      throw error;
    }
  };
}

/** Many servers will not rename onto a file. The old file is then moved away first, and moved back if the new one cannot take its name. */
export async function publish(remote: RemoteFolder, draft: string, name: string): Promise<void> {
  try {
    return await (remote.replace?.(draft, name) ?? remote.rename(draft, name));
  } catch (error) {
    if (await remote.hasFolder(name)) throw new Error(`${name} is a folder on the server.`, { cause: error });
  }
  const backup = draftOf(name);
  await remote.rename(name, backup);
  try {
    await remote.rename(draft, name);
  } catch (error) {
    await remote.rename(backup, name).catch(ignore);
    throw error;
  }
  await remote.remove(backup);
}
