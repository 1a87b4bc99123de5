import { mkdtempSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { temporaryFolder } from './spill/spill-file.js';

/** What must not outlast this process: a temporary file or folder, or, by its number, a process or (below 0) a group. */
type Leftover = string | number;

const leftovers = new Set<Leftover>();
let sweeper: Writable | undefined;

function clear(leftover: Leftover): void {
  try {
    if (typeof leftover === 'number') process.kill(leftover, 'SIGKILL');
    else rmSync(leftover, { recursive: true, force: true });
  } catch {
    // It has ended, or is out of reach. Whatever went wrong before this is the fault to report.
  }
}

process.on('exit', () => leftovers.forEach(clear));

/** Has something cleared away if the process ends before `forget` or `clearAway` is called with it. */
export function clearAtExit(leftover: Leftover): void {
  leftovers.add(leftover);
  tellSweeper('+', leftover);
}

export function forget(leftover: Leftover): void {
  if (leftovers.delete(leftover)) tellSweeper('-', leftover);
}

export function clearAway(leftover: Leftover): void {
  clear(leftover);
  forget(leftover);
}

/** A private folder, which lasts until `clearAway` or the end of the process. */
export function newTemporaryFolder(prefix: string, parent = temporaryFolder()): string {
  const folder = mkdtempSync(path.resolve(parent, prefix));
  clearAtExit(folder);
  return folder;
}

/** Keeps the list until its input ends, and then clears what is on it. A line that lacks its full stop was cut short. */
const SWEEP = `
awk '$3 == "." { if ($1 == "+") left[$2]; else delete left[$2] } END { for (each in left) print each }' |
while read -r each; do
  case $each in -*) kill -s KILL -- "$each" ;; *) rm -rf -- "$(printf "$each")" ;; esac
done`;

function tellSweeper(change: '+' | '-', leftover: Leftover): void {
  const octal = (name: string): string => [...Buffer.from(name)].map((byte) => `\\${byte.toString(8)}`).join('');
  sweeper?.write(`${change} ${typeof leftover === 'number' ? leftover : octal(leftover)} .\n`);
}

/** From now on the leftovers go even if this process is killed. That takes a shell of its own, so it is not the rule. */
export function clearEvenIfKilled(): void {
  if (sweeper || process.platform === 'win32') return;
  const shell = process
    .getBuiltinModule('child_process')
    .spawn('/bin/sh', ['-c', SWEEP], { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  shell.on('error', () => undefined).unref();
  sweeper = shell.stdin.on('error', () => undefined);
  for (const leftover of leftovers) tellSweeper('+', leftover);
}
