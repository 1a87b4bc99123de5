// Removes temporary files and ends started programs when this process ends.
import { rmSync } from 'node:fs';
import type { Writable } from 'node:stream';

/** The path of a temporary file or folder, the id of a process, or the negated id of a process group. */
type Resource = string | number;

const resources = new Set<Resource>();
/** The input of the shell that cleans up if this process is killed. */
let cleanUpShell: Writable | undefined;

function kill(id: number): void {
  // Windows has no process groups. Without this, what a script has started would outlive it.
  if (process.platform === 'win32') {
    const taskkill = `${process.env.SystemRoot}\\System32\\taskkill.exe`;
    const { spawnSync } = process.getBuiltinModule('child_process');
    if (spawnSync(taskkill, ['/F', '/T', '/PID', String(id)], { stdio: 'ignore' }).status === 0) return;
  }
  process.kill(id, 'SIGKILL');
}

function destroy(resource: Resource): void {
  try {
    if (typeof resource === 'number') kill(resource);
    else rmSync(resource, { recursive: true, force: true });
  } catch {
    // The resource is gone or cannot be reached. An error here must not hide the one that led to the clean-up.
  }
}

process.on('exit', () => resources.forEach(destroy));

/** Cleans a resource up when the process ends, unless `cancelCleanUp` or `cleanUpNow` is called with it first. */
export function cleanUpAtExit(resource: Resource): void {
  resources.add(resource);
  tellShell('+', resource);
}

export function cancelCleanUp(resource: Resource): void {
  if (resources.delete(resource)) tellShell('-', resource);
}

export function cleanUpNow(resource: Resource): void {
  destroy(resource);
  cancelCleanUp(resource);
}

/** Keeps a list of resources until its input ends, and then destroys them. A line without its full stop was cut short. */
const CLEAN_UP_SCRIPT = `
awk '$3 == "." { if ($1 == "+") left[$2]; else delete left[$2] } END { for (each in left) print each }' |
while read -r each; do
  case $each in -*) kill -s KILL -- "$each" ;; *) rm -rf -- "$(printf "$each")" ;; esac
done`;

const octalEscapes = (name: string): string => [...Buffer.from(name)].map((byte) => `\\${byte.toString(8)}`).join('');

function tellShell(change: '+' | '-', resource: Resource): void {
  cleanUpShell?.write(`${change} ${typeof resource === 'number' ? resource : octalEscapes(resource)} .\n`);
}

/** From now on, resources are cleaned up even if this process is killed. That needs a shell, so it is not the default. */
export function cleanUpEvenIfKilled(): void {
  if (cleanUpShell || process.platform === 'win32') return;
  const shell = process
    .getBuiltinModule('child_process')
    .spawn('/bin/sh', ['-c', CLEAN_UP_SCRIPT], { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  shell.on('error', () => undefined).unref();
  cleanUpShell = shell.stdin.on('error', () => undefined);
  for (const resource of resources) tellShell('+', resource);
}
