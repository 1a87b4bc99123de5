import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { attempt } from '../values/errors.js';
import { stringHash } from '../values/hash.js';
import { uniqueSuffix } from './spill/spill-file.js';

/** A process touches its drafts this often, and looks into a folder for abandoned ones at most this often. */
export const TOUCH_MILLIS = 10 * 60_000;
/** A draft of another machine that has not been touched for this long is abandoned, even if the clocks differ. */
const ABANDONED_MILLIS = 6 * 3_600_000;

let ownPlace: string | undefined;

/** Stands for the set of processes whose numbers mean the same as they do here: a machine, or a container on it. */
function place(): string {
  const onLinux = (): string =>
    fs.readFileSync('/proc/sys/kernel/random/boot_id', 'latin1') + fs.readlinkSync('/proc/self/ns/pid');
  const facts = (): string =>
    os.hostname() + (process.platform === 'linux' ? (attempt(onLinux) ?? uniqueSuffix()) : '');
  return (ownPlace ??= (stringHash(facts()) >>> 0).toString(36));
}

/** The name under which a file is written until it is whole. It tells which process writes it. */
export const draftName = (name: string): string => `.${name.slice(0, 60)}.samovar-${place()}-${uniqueSuffix()}.part`;

const DRAFT = /^\..*\.samovar-([\da-z]+)-(\d+)-[\da-z]*\.part$/s;

export const isDraftName = (name: string): boolean => name.endsWith('.part') && DRAFT.test(name);

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

function isAbandoned(draft: string): boolean {
  const [, writerPlace, pid] = DRAFT.exec(path.basename(draft)) ?? [];
  const age = Date.now() - fs.lstatSync(draft).mtimeMs;
  return writerPlace === place() && Number(pid) !== process.pid ? hasEnded(Number(pid)) : age > ABANDONED_MILLIS;
}

const lookedAt = new Map<string, number>();

/** Removes from a folder the drafts that killed processes have left. What is out of reach stays. */
export function removeAbandonedDrafts(folder: string): void {
  if (Date.now() - (lookedAt.get(folder) ?? 0) < TOUCH_MILLIS) return;
  lookedAt.set(folder, Date.now());
  for (const name of attempt(() => fs.readdirSync(folder))?.filter(isDraftName) ?? [])
    attempt(() => isAbandoned(path.join(folder, name)) && fs.unlinkSync(path.join(folder, name)));
}
