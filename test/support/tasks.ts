import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { kjb } from './files.js';
import { command, start } from './run.js';

export const shell = (script, name = 'script') => ({ name, type: 'SHELL', insertScript: true, script });

export const declaring = (...names) => ({ parameters: { parameter: names.map((name) => ({ name })) } });

/** A job that runs a script, and declares the given parameters. */
export const scriptJob = (script, ...names) => kjb([shell(script)], declaring(...names));

/** A job that notes its start in `started`, and then waits for ten minutes. */
export const waitingJob = kjb([
  shell('echo $PPID >> started'),
  { name: 'wait', type: 'DELAY', maximumTimeout: 600, scaletime: 0 },
]);

export const linesOf = (folder, name) =>
  existsSync(path.join(folder, name)) ? readFileSync(path.join(folder, name), 'utf8').split('\n').slice(0, -1) : [];

export const until = (condition) => vi.waitUntil(condition, { timeout: 50_000, interval: 100 });

export const samovar = (cwd, ...args) => command('samovar', args, { cwd });

export const historyOf = async (cwd, ...args) => JSON.parse((await samovar(cwd, 'history', '--json', ...args)).stdout);

/** Starts a command that goes on until the test ends. */
export function background(cwd, args, env = {}) {
  const started = start('samovar', args, { cwd, env });
  onTestFinished(async () => {
    started.child.kill();
    await started.done;
  });
  return started;
}
