import fs from 'node:fs';

/** Makes a folder and any missing folders above it. Windows would refuse that for the root of a drive or share. */
export function makeFolders(folder: string, mode?: number): void {
  if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) fs.mkdirSync(folder, { recursive: true, mode });
}
