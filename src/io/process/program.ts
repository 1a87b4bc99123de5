import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { cancelCleanUp, cleanUpAtExit, cleanUpEvenIfKilled, cleanUpNow } from './clean-up.js';
import { outsideChanges } from './outside-changes.js';
import { logFlow } from './log-flow.js';

export interface ProgramOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Whether the caller writes to the program's input. Otherwise that input is empty. */
  takesInput?: boolean;
}

export interface Program {
  input: Writable | null;
  output: Readable;
  errors: Readable;
  /** Its exit status, once its output has been read. Rejects after a stop. */
  ended: Promise<number>;
}

const GRACE_MILLIS = 3000;

/**
 * Starts a program, without a shell. Throws if it cannot start.
 * It leads a process group of its own, so that a stop also ends whatever it has started.
 */
export async function startProgram(
  command: string,
  args: readonly string[],
  { cwd, env, signal, takesInput }: ProgramOptions,
): Promise<Program> {
  signal.throwIfAborted();
  cleanUpEvenIfKilled();
  const hasGroups = process.platform !== 'win32';
  const child = spawn(command, args, { cwd, env, detached: hasGroups, stdio: [takesInput ? 'pipe' : 'ignore'] });
  await once(child, 'spawn');
  const output = child.stdout as Readable;
  const errors = child.stderr as Readable;
  const pid = child.pid as number;
  const group = hasGroups ? -pid : pid;
  cleanUpAtExit(group);

  const kill = (): void => {
    cleanUpNow(group);
    // A process that left the group may still hold the pipes.
    for (const pipe of child.stdio) pipe?.destroy();
  };
  let timer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    timer = setTimeout(kill, GRACE_MILLIS);
    try {
      process.kill(group, 'SIGTERM');
    } catch {
      // Every process of the group has ended already.
    }
  };
  async function end(): Promise<number> {
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    try {
      const [code, killedBy] = (await once(child, 'close')) as [number | null, NodeJS.Signals];
      signal.throwIfAborted();
      return code ?? 128 + constants.signals[killedBy];
    } finally {
      if (signal.aborted) kill();
      outsideChanges.count++;
      clearTimeout(timer);
      signal.removeEventListener('abort', stop);
      cancelCleanUp(group);
    }
  }
  return { input: child.stdin, output, errors, ended: end() };
}

/** Calls `take` with each line of a stream, and pauses the stream while the log is full. */
export function eachLine(input: Readable, take: (line: string) => void): void {
  createInterface({ input, crlfDelay: Infinity }).on('line', take);
  input.on('data', () => {
    if (!logFlow.isHeld) return;
    input.pause();
    void logFlow.room().then(() => input.resume());
  });
}

/** Runs a program to its end, and gives its exit status. */
export async function runProgram(
  command: string,
  args: readonly string[],
  options: ProgramOptions & Record<'onOutput' | 'onError', (line: string) => void>,
): Promise<number> {
  const { output, errors, ended } = await startProgram(command, args, options);
  eachLine(output, options.onOutput);
  eachLine(errors, options.onError);
  return ended;
}
