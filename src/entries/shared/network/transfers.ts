import fs from 'node:fs';
import path from 'node:path';
import type { Result } from '../../../sdk/index.js';
import { inputFile, type InputFile } from '../../../io/input-file.js';
import { folderContents } from '../../../io/listing.js';
import { OutputFile } from '../../../io/output-file.js';
import type { RemoteFolder } from '../../../io/network/remote-folder.js';
import { textsOfRow } from '../result-row.js';

export const downloadDifference =
  'A download appears only once it is whole, and a name that leads out of the target folder is an error.';

function flushToDisk(name: string, flags: string): void {
  const descriptor = fs.openSync(name, flags);
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Fetches a file, which appears whole. With `removes`, the server's is deleted once the copy would outlast a crash. */
export async function download(remote: RemoteFolder, name: string, target: string, removes: boolean): Promise<void> {
  const file = new OutputFile(target);
  try {
    await remote.download(name, (chunk) => file.write(chunk));
    file.commit();
  } finally {
    file.discard();
  }
  if (!removes) return;
  flushToDisk(target, 'r+');
  if (process.platform !== 'win32') flushToDisk(path.dirname(target), 'r');
  await remote.remove(name);
}

/** The first field of each result row. */
export const namesInRows = ({ rows }: Result): string[] => rows.map((row) => textsOfRow(row)[0]).filter(Boolean);

export async function filesInFolder(name: string): Promise<InputFile[]> {
  const folder = await inputFile(name);
  if (folder.kind !== 'folder') throw new Error(`The folder ${folder.path} does not exist.`);
  return (await folderContents(folder, false)).filter(({ kind }) => kind === 'file');
}
