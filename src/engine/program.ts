import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { constants } from 'node:os';

export interface ProgramOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  signal: AbortSignal;
  onOutput: (line: string) => void;
  onError: (line: string) => void;
}

const GRACE_MILLIS = 3000;

/**
 * Runs a program, with no shell between, and gives its exit status. Throws if it cannot start.
 * It leads a process group of its own, so that a stop also ends whatever it has started.
 */
export async function runProgram(command: string, args: readonly string[], options: ProgramOptions): Promise<number> {
  const { cwd, env, signal } = options;
  signal.throwIfAborted();
  const hasGroups = process.platform !== 'win32';
  const child = spawn(command, args, { cwd, env, detached: hasGroups, stdio: ['ignore', 'pipe', 'pipe'] });
  await once(child, 'spawn');
  createInterface({ input: child.stdout, crlfDelay: Infinity }).on('line', options.onOutput);
  createInterface({ input: child.stderr, crlfDelay: Infinity }).on('line', options.onError);

  const send = (name: NodeJS.Signals): void => {
    try {
      process.kill((hasGroups ? -1 : 1) * (child.pid as number), name);
    } catch {
      // All of them have ended.
    }
  };
  const kill = (): void => {
    send('SIGKILL');
    // A process that left the group may still hold the pipes.
    child.stdout.destroy();
    child.stderr.destroy();
  };
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    send('SIGTERM');
    timer = setTimeout(kill, GRACE_MILLIS);
  };
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  killAtExit.add(kill);
  try {
    const [code, killedBy] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
    signal.throwIfAborted();
    return code ?? 128 + constants.signals[killedBy];
  } finally {
    if (signal.aborted) kill();
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
    killAtExit.delete(kill);
  }
}

const killAtExit = new Set<() => void>();
process.on('exit', () => killAtExit.forEach((kill) => kill()));
