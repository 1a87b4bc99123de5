import { unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { asOutput, choice, flag, group, path, required, usedIf, type Setting } from '../../../sdk/index.js';
import { moveFile, readyFolder } from './disk.js';

export interface Afterwards {
  action: '0' | '1' | '2';
  folder: string;
  createsFolder: boolean;
}

export const afterwardsSetting = (action: string, createsFolder: string): Setting<Afterwards> =>
  group('', {
    action: choice(action, ['0', '1', '2'], {
      synonyms: ['-1'],
      otherwise: '0',
      about: '0 leaves the source, 1 deletes it and 2 moves it.',
    }),
    folder: usedIf((afterwards: Afterwards) => afterwards.action === '2', required(asOutput(path('movetodirectory')))),
    createsFolder: flag(createsFolder),
  });

/** What becomes of a source once it is packed or unpacked. A missing folder is reported now, before any work. */
export function disposer(
  { action, folder, createsFolder }: Afterwards,
  signal: AbortSignal,
): (file: string) => void | Promise<void> {
  if (action !== '2') return action === '1' ? unlinkSync : () => undefined;
  const destination = readyFolder(folder, createsFolder);
  return (file) => moveFile(file, join(destination, basename(file)), signal);
}
