// What the FTP and SFTP entries have in common.
import type { FileSystem } from '../../../io/file-system/file-system.js';
import type { InputFile } from '../../../io/file-system/input-file.js';
import type { RemoteFolder } from '../../../io/network/remote-folder.js';
import { flag, readsUrl, writesUrl, type Effect, type Result } from '../../../sdk/index.js';
import { filesOf } from '../files/selection.js';
import { textsOfRow } from '../result-row.js';

export const namesFromRowsSetting = flag('copyprevious', {
  label: 'Copy previous results to args',
  about: 'The first field of each result row names a file, and the wildcard is not used.',
});

export const downloadDifference =
  'A download appears only once it is whole, and a name that leads out of the target folder is an error.';

/** The effect of using a folder on a server. */
export function remoteEffect(
  scheme: string,
  { host, port, folder }: { host: string; port: number; folder: string },
  changes: boolean,
): Effect {
  const url = host && `${scheme}://${host}${port > 0 ? `:${port}` : ''}/${folder.replace(/^\//, '')}`;
  return changes ? writesUrl(url) : readsUrl(url);
}

/** Fetches a file, which appears whole. With `removes`, the server's file is deleted once the copy would outlast a crash. */
export async function download(
  files: FileSystem,
  remote: RemoteFolder,
  { name, target, removes }: { name: string; target: string; removes: boolean },
): Promise<void> {
  const output = await files.openOutput(target);
  try {
    await remote.download(name, (chunk) => output.write(chunk));
    await output.commit();
  } finally {
    output.discard();
  }
  if (!removes) return;
  await files.flush(target);
  await remote.remove(name);
}

/** The first field of each result row. */
export const namesInRows = ({ rows }: Result): string[] => rows.map((row) => textsOfRow(row)[0]).filter(Boolean);

export async function filesInFolder(files: FileSystem, name: string): Promise<InputFile[]> {
  const folder = await files.find(name);
  if (folder.kind !== 'folder') throw new Error(`The folder ${folder.path} does not exist.`);
  return filesOf(files, folder);
}
