import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../../../values/errors.js';
import { isDraftName, localWriterOf } from '../draft-names.js';

/** A process touches its drafts this often, and looks for abandoned ones in a folder at most this often. */
export const TOUCH_MILLIS = 10 * 60_000;
/** A draft of another machine that has not been touched for this long is abandoned, even if the clocks differ. */
const ABANDONED_MILLIS = 6 * 3_600_000;

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

function isAbandoned(draft: string): boolean {
  const writer = localWriterOf(path.basename(draft));
  if (writer !== undefined && writer !== process.pid) return hasEnded(writer);
  return Date.now() - fs.lstatSync(draft).mtimeMs > ABANDONED_MILLIS;
}

const lastSearches = new Map<string, number>();

/** Removes the drafts that killed processes have left in a folder. Those that cannot be removed stay. */
export function removeAbandonedDrafts(folder: string): void {
  if (Date.now() - (lastSearches.get(folder) ?? 0) < TOUCH_MILLIS) return;
  lastSearches.set(folder, Date.now());

  const names = attempt(() => fs.readdirSync(folder)) ?? [];
  for (const name of names.filter(isDraftName)) {
    const draft = path.join(folder, name);
    attempt(() => {
      if (isAbandoned(draft)) fs.unlinkSync(draft);
    });
  }
}
